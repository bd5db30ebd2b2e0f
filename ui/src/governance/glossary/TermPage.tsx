import { Link2, Unlink } from "lucide-react";
import { Link, useParams } from "react-router";

import { api, http, paged, type Schema } from "@/api/client";
import { AssetLink, filter, searchPath } from "@/kit/assets";
import { FormButton } from "@/kit/Dialog";
import { Markdown } from "@/kit/Markdown";
import { Card, Facts, Page } from "@/kit/Page";
import { Empty, Loaded, LoadedList } from "@/kit/states";
import { Table } from "@/kit/Table";
import { useCan } from "@/session/session";

import { useTerms } from "../parts/lists";
import { termPath } from "../parts/paths";
import { Brief, Names } from "../parts/text";
import { NewLink, NewTerm, type Term, TermActions } from "./termForms";

interface Use {
  asset: Schema<"TermUse">;
  column?: string;
}

const usesOf = (asset: Use["asset"]): Use[] =>
  asset.columns.length > 0 ? asset.columns.map((column) => ({ asset, column })) : [{ asset }];

function Unlinker({ term, use: { asset, column } }: { term: Term; use: Use }) {
  const name = column ? `${asset.name}.${column}` : asset.name;
  const params = { path: { asset_id: asset.id, term: term.id }, query: { column } };
  return (
    <FormButton
      iconOnly
      icon={Unlink}
      label={`Unlink ${name}`}
      title={`Unlink ${name}?`}
      action="Unlink"
      done="Unlinked"
      onSubmit={() => http.DELETE("/api/v1/assets/{asset_id}/terms/{term}", { params })}
    >
      <p>Search will no longer find it by this term.</p>
    </FormButton>
  );
}

function Links({ term }: { term: Term }) {
  const mayEdit = useCan()("steward");
  const links = api.useInfiniteQuery("get", "/api/v1/glossary-links", { params: { query: { term: term.id } } }, paged);
  return (
    <Card title="Linked assets and columns" actions={mayEdit && <NewLink term={term} />}>
      <LoadedList query={links} empty={<Empty icon={Link2} title="Nothing is linked to this term" />}>
        {(assets) => (
          <Table
            label="Linked assets and columns"
            rows={assets.flatMap(usesOf)}
            rowKey={({ asset, column }) => `${asset.id} ${column ?? ""}`}
            columns={[
              { name: "Asset or column", cell: (it) => <AssetLink {...it} /> },
              { name: "Namespace", cell: (it) => <Brief muted>{it.asset.namespace}</Brief> },
              mayEdit && { name: "Actions", kind: "actions", cell: (it) => <Unlinker term={term} use={it} /> },
            ]}
          />
        )}
      </LoadedList>
    </Card>
  );
}

function Place({ term }: { term: Term }) {
  const terms = useTerms().data;
  return (
    <>
      In the <Link to="/glossary">Glossary</Link>
      {term.path.slice(0, -1).map((name) => {
        const id = terms?.find((it) => it.name === name)?.id;
        return <span key={name}> › {id ? <Link to={termPath(id)}>{name}</Link> : name}</span>;
      })}
    </>
  );
}

function Details({ term }: { term: Term }) {
  const mayEdit = useCan()("steward");
  return (
    <Page title={term.name} about={<Place term={term} />} actions={mayEdit && <TermActions term={term} />}>
      <div className="with-aside">
        <div className="stack">
          <Card title="Definition">
            {term.definition ? <Markdown>{term.definition}</Markdown> : <p className="muted">Not defined yet.</p>}
          </Card>
          <Links term={term} />
        </div>
        <div className="stack">
          <Card title="About" actions={<Link to={searchPath(filter("term", term.name))}>Find in search</Link>}>
            <Facts
              facts={{
                Synonyms: <Names names={term.synonyms} most={50} />,
                Owners: <Names names={term.owners} most={50} />,
              }}
            />
          </Card>
          <Card title="Terms under it" actions={mayEdit && <NewTerm under={term} />}>
            <div className="stack tight">
              {term.children.map(({ id, name }) => (
                <Link key={id} to={termPath(id)} className="clipped">
                  {name}
                </Link>
              ))}
              {term.children.length === 0 && <p className="muted">None.</p>}
            </div>
          </Card>
        </div>
      </div>
    </Page>
  );
}

export default function TermPage() {
  const { id = "" } = useParams();
  const term = api.useQuery("get", "/api/v1/glossary/{term}", { params: { path: { term: id } } });
  return <Loaded query={term}>{(it) => <Details key={it.id} term={it} />}</Loaded>;
}
