import { useMutation } from "@tanstack/react-query";
import { BookOpen, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { http, type Schema } from "@/api/client";
import { Badge } from "@/kit/Badge";
import { FormButton } from "@/kit/Dialog";
import { classes } from "@/kit/format";

import { nameOf, pathOf, type Place, useCanEdit } from "../asset";
import styles from "../Asset.module.css";
import { Entry, None } from "../parts";
import { Remove } from "./Remove";
import { Suggesting } from "./Suggesting";

const ROUTE = "/api/v1/assets/{asset_id}/terms/{term}";

export function Term({ term, children }: { term: Schema<"LinkedTerm">; children?: ReactNode }) {
  return (
    <Badge tone="accent" icon={BookOpen}>
      <Link to={`/glossary/${term.id}`}>{term.name}</Link>
      {children}
    </Badge>
  );
}

export function Terms({ asset, column }: Place) {
  const { terms } = column ?? asset;
  const canEdit = useCanEdit(asset);
  const at = (term: string) => ({ params: { path: { ...pathOf(asset), term }, query: { column: column?.name } } });
  const unlink = useMutation({ mutationFn: (id: string) => http.DELETE(ROUTE, at(id)) });
  const add = (
    <FormButton
      label="Link a term"
      icon={Plus}
      iconOnly
      title={`Link a term to ${nameOf({ asset, column })}`}
      action="Link"
      onSubmit={(values) => http.PUT(ROUTE, at(values.text("term")))}
    >
      <Suggesting
        from="terms"
        label="Term"
        name="term"
        required
        hint="From the glossary."
        except={terms.map((it) => it.name)}
      />
    </FormButton>
  );
  return (
    <Entry edit={canEdit && add}>
      <div className={classes("row tight", styles.chips)}>
        {terms.length === 0 && <None>None</None>}
        {terms.map((term) => (
          <Term key={term.id} term={term}>
            {canEdit && <Remove label={`Unlink ${term.name}`} onClick={() => unlink.mutate(term.id)} />}
          </Term>
        ))}
      </div>
    </Entry>
  );
}
