import { BookOpen } from "lucide-react";
import ReactMarkdown from "react-markdown";
import { Link } from "react-router";

import { Empty, Loaded } from "@/kit/states";
import { useCan } from "@/session/session";

import { useTerms } from "../parts/lists";
import { termPath } from "../parts/paths";
import { Brief, Names } from "../parts/text";
import { GlossaryFrame } from "./GlossaryFrame";
import { NewTerm } from "./termForms";
import { TreeTable } from "./TreeTable";

/** The words of its first paragraph, without their markup. */
function Opening({ definition }: { definition: string | null }) {
  return (
    <Brief>
      {definition && (
        <ReactMarkdown allowedElements={[]} unwrapDisallowed>
          {definition.split(/\n\s*\n/)[0]}
        </ReactMarkdown>
      )}
    </Brief>
  );
}

export default function Terms() {
  const mayEdit = useCan()("steward");
  return (
    <GlossaryFrame actions={mayEdit && <NewTerm />} findBy="A term, a synonym or a definition">
      <Loaded query={useTerms()}>
        {(terms) =>
          terms.length === 0 ? (
            <Empty icon={BookOpen} title="No terms yet">
              Link a term to assets and columns, and search finds them by its name and its synonyms.
            </Empty>
          ) : (
            <TreeTable
              label="Terms"
              heading="Term"
              nodes={terms.map((item) => ({ key: item.id, parent: item.parent, name: item.name, item }))}
              words={(term) => [term.name, term.definition, ...term.synonyms]}
              name={(term) => (
                <Link to={termPath(term.id)}>
                  <Brief>{term.name}</Brief>
                </Link>
              )}
              columns={[
                { name: "Definition", cell: ({ item }) => <Opening definition={item.definition} /> },
                { name: "Synonyms", width: "18%", cell: ({ item }) => <Names names={item.synonyms} most={3} /> },
                { name: "Owners", width: "14%", cell: ({ item }) => <Names names={item.owners} most={2} /> },
              ]}
            />
          )
        }
      </Loaded>
    </GlossaryFrame>
  );
}
