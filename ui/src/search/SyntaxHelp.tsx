import { CircleHelp } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { searchPath } from "@/kit/assets";
import { Button } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";

const EXAMPLES = {
  "order items": "Words in names, columns, descriptions and glossary terms. Starts of words and typos will do.",
  "column:email": "Has a column of that name.",
  "tag:pii": "Has that tag, or one under it such as pii.email.",
  'owner:"Data Platform"': "Quotes keep a value with spaces together.",
  "kind:table kind:view": "Either of them. So too for owner, domain, level, namespace, platform and state.",
  "is:certified is:fresh": "Both of them. So too for tag, column, term and has.",
  "-has:owner": "A minus leaves out what matches.",
};

export function SyntaxHelp() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="quiet" icon={CircleHelp} onClick={() => setOpen(true)}>
        How to search
      </Button>
      {isOpen && (
        <Dialog title="How to search" onClose={() => setOpen(false)}>
          <dl className="facts">
            {Object.entries(EXAMPLES).map(([query, meaning]) => (
              <div key={query}>
                <dt>
                  <Link className="mono" to={searchPath(query)} onClick={() => setOpen(false)}>
                    {query}
                  </Link>
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
