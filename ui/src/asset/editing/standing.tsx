/** Certifying and deprecating. */

import { Archive, ArchiveRestore, BadgeCheck, BadgeX } from "lucide-react";

import { http } from "@/api/client";
import { AssetPicker } from "@/kit/AssetPicker";
import { Input, TextArea, type Values } from "@/kit/forms";

import { type Asset, nameOf, pathOf, type Place } from "../asset";
import { EditButton } from "./versions";

const CERTIFICATION = "/api/v1/assets/{asset_id}/certification";
const DEPRECATION = "/api/v1/assets/{asset_id}/deprecation";

/** As a date field holds it, in the viewer's time zone. */
const dayOf = (time: string) => new Date(time).toLocaleDateString("sv");

export function Certify({ asset }: { asset: Asset }) {
  const path = pathOf(asset);
  return (
    <>
      <EditButton
        asset={asset}
        label="Certify"
        icon={BadgeCheck}
        worded
        hidden={asset.certification !== null || asset.deprecation !== null || asset.state === "dropped"}
        title={`Certify ${asset.name}`}
        action="Certify"
        onSubmit={(values, version) =>
          http.PUT(CERTIFICATION, { params: { path }, body: { note: values.text("note"), version } })
        }
      >
        <p>This tells everyone that they can rely on it. It holds while the asset is fresh and passes its checks.</p>
        <TextArea label="Note" name="note" maxLength={2000} rows={3} />
      </EditButton>
      <EditButton
        asset={asset}
        label="Withdraw certification"
        icon={BadgeX}
        worded
        hidden={asset.certification === null}
        title="Withdraw the certification?"
        action="Withdraw"
        danger
        onSubmit={(_, version) => http.DELETE(CERTIFICATION, { params: { path, query: { version } } })}
      >
        <p>{asset.name} will no longer show as certified.</p>
      </EditButton>
    </>
  );
}

export function Deprecate(place: Place) {
  const { asset, column } = place;
  const { deprecation } = column ?? asset;
  const path = pathOf(asset);
  const sunset = deprecation?.sunset;

  function deprecate(values: Values, version: string) {
    const day = values.optional("sunset");
    const body = {
      note: values.text("note"),
      sunset: day && (sunset && day === dayOf(sunset) ? sunset : new Date(`${day}T00:00`).toISOString()),
      replacement: values.optional("replacement"),
      replacement_column: values.optional("replacement_column"),
      version,
    };
    return http.PUT(DEPRECATION, { params: { path, query: { column: column?.name } }, body });
  }

  return (
    <>
      <EditButton
        asset={asset}
        label={deprecation ? "Edit deprecation" : "Deprecate"}
        icon={Archive}
        worded
        title={`Deprecate ${nameOf(place)}`}
        action={deprecation ? "Save" : "Deprecate"}
        danger={!deprecation}
        onSubmit={deprecate}
      >
        <p>
          The owners of everything that depends on it get a notice.
          {!column && asset.certification && " Its certification ends."}
        </p>
        <TextArea label="Reason" name="note" maxLength={2000} rows={2} defaultValue={deprecation?.note ?? ""} />
        <Input
          label="Sunset"
          name="sunset"
          type="date"
          max="9999-12-31"
          hint="The day that it goes."
          defaultValue={sunset ? dayOf(sunset) : ""}
        />
        <AssetPicker label="Replacement asset" name="replacement" initial={deprecation?.replacement} />
        {column && (
          <Input
            label="Replacement column"
            name="replacement_column"
            hint="Of the replacement asset; without one, of this asset."
            defaultValue={deprecation?.replacement_column ?? ""}
          />
        )}
      </EditButton>
      <EditButton
        asset={asset}
        label="Reinstate"
        icon={ArchiveRestore}
        worded
        hidden={!deprecation}
        title={`Reinstate ${nameOf(place)}?`}
        action="Reinstate"
        onSubmit={(_, version) =>
          http.DELETE(DEPRECATION, { params: { path, query: { column: column?.name, version } } })
        }
      >
        <p>It will no longer show as deprecated.</p>
      </EditButton>
    </>
  );
}
