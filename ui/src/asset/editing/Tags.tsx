import { Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";

import { http, type Schema } from "@/api/client";
import { lineagePath } from "@/kit/assets";
import { Button } from "@/kit/Button";
import { Dialog, FormButton, FormDialog } from "@/kit/Dialog";
import { classes } from "@/kit/format";
import { isProtective, Tag } from "@/kit/signals";

import { nameOf, pathOf, type Place, useCanEdit, useTagOrigins } from "../asset";
import styles from "../Asset.module.css";
import { Entry, None } from "../parts";
import { TagOrigin, TagPath } from "../TagOrigin";
import { Remove } from "./Remove";
import { Suggesting } from "./Suggesting";

const ROUTE = "/api/v1/assets/{asset_id}/tags/{tag}";

const at = ({ asset, column }: Place, tag: string) => ({
  params: { path: { ...pathOf(asset), tag }, query: { column: column?.name } },
});

function Removal(props: { place: Place; tag: string; origin?: Schema<"TagInForce">; onClose: () => void }) {
  const { place, tag, origin, onClose } = props;
  const path = origin && origin.path.length > 0 && <TagPath tag={origin} />;
  if ((place.column ?? place.asset).inherited.includes(tag))
    return (
      <Dialog title={`${tag} cannot be removed here`} onClose={onClose}>
        <div className="stack">
          <p>
            It came with the data. Remove it at its origin, or approve a step on the way as anonymising if no person can
            be told from its result.
          </p>
          {path}
          <footer>
            <Button onClick={onClose}>Keep it</Button>
            <Link className="button" data-variant="primary" to={lineagePath(place.asset.id, { tag })}>
              Show in the lineage
            </Link>
          </footer>
        </div>
      </Dialog>
    );
  return (
    <FormDialog
      title={`Remove ${tag} from ${nameOf(place)}?`}
      action="Remove"
      danger
      onClose={onClose}
      onSubmit={() => http.DELETE(ROUTE, at(place, tag))}
    >
      <p>
        No pipeline or scan will bring it back.
        {isProtective(tag) && " Copies downstream that have it only from here lose it too, and its protection."}
      </p>
      {path}
    </FormDialog>
  );
}

export function Tags(place: Place) {
  const { asset, column } = place;
  const { tags, inherited } = column ?? asset;
  const canEdit = useCanEdit(asset);
  const originOf = useTagOrigins(asset);
  const [removing, setRemoving] = useState<string>();
  const add = (
    <FormButton
      label="Add a tag"
      icon={Plus}
      iconOnly
      title={`Tag ${nameOf(place)}`}
      action="Add"
      onSubmit={(values) => http.PUT(ROUTE, at(place, values.text("tag")))}
    >
      <Suggesting
        from="tags"
        label="Tag"
        name="tag"
        required
        except={tags}
        hint="A new name defines a new tag. A protective one, such as pii, flows to every copy downstream."
      />
    </FormButton>
  );
  return (
    <>
      <Entry edit={canEdit && add}>
        {tags.length === 0 && <None>None</None>}
        <ul className={classes(styles.list, styles.chips)}>
          {tags.map((tag) => {
            const origin = originOf(tag, column);
            return (
              <li key={tag} className="stack tight">
                <div className="row">
                  <Tag name={tag} inherited={inherited.includes(tag)}>
                    {canEdit && <Remove label={`Remove ${tag}`} onClick={() => setRemoving(tag)} />}
                  </Tag>
                  {origin && <TagOrigin tag={origin} />}
                </div>
                {origin && origin.path.length > 0 && (
                  <details className="small" open={tags.indexOf(tag) === 0}>
                    <summary className="muted">How it got here</summary>
                    <TagPath tag={origin} />
                  </details>
                )}
              </li>
            );
          })}
        </ul>
      </Entry>
      {removing && (
        <Removal
          place={place}
          tag={removing}
          origin={originOf(removing, column)}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </>
  );
}
