import { Facts } from "@/kit/Page";

import { type Place, useCanEdit } from "../asset";
import { Description } from "../editing/Description";
import { NewTask } from "../editing/NewTask";
import { Deprecate } from "../editing/standing";
import { Tags } from "../editing/Tags";
import { Terms } from "../editing/Terms";
import { Deprecated } from "../Warnings";

export function ColumnDetails(place: Required<Place>) {
  const { name, type, deprecation, possibly_sensitive } = place.column;
  return (
    <div className="stack" role="group" aria-label={`Column ${name}`}>
      {deprecation && <Deprecated deprecation={deprecation} />}
      <Facts
        facts={{
          Description: <Description {...place} />,
          Type: type && <code>{type}</code>,
          Tags: <Tags {...place} />,
          Caution: possibly_sensitive && "Sensitive data may have reached it, and it has not been classified.",
          Terms: <Terms {...place} />,
        }}
      />
      {useCanEdit(place.asset) && (
        <div className="row">
          <Deprecate {...place} />
          <NewTask {...place} />
        </div>
      )}
    </div>
  );
}
