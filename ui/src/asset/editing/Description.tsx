import { useMutation } from "@tanstack/react-query";
import { Eye, Pencil } from "lucide-react";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";

import { http } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button, IconButton } from "@/kit/Button";
import { describe } from "@/kit/errors";
import { Markdown } from "@/kit/Markdown";
import { Time } from "@/kit/text";

import { pathOf, type Place, useCanEdit } from "../asset";
import styles from "../Asset.module.css";
import { Entry, None } from "../parts";
import { Overtaken } from "./conflicts";
import { useVersion } from "./versions";

function Refusal({ error }: { error: Error }) {
  if (!(error instanceof Overtaken)) return <Banner tone="bad">{describe(error)}</Banner>;
  return (
    <Banner tone="bad" title={`${error.summary}.`}>
      Yours is not saved. {error.theirs ? "It now reads:" : "It is now empty."}
      <div className={styles.theirs} tabIndex={0}>
        <Markdown>{error.theirs}</Markdown>
      </div>
    </Banner>
  );
}

function Editor({ asset, column, onClose }: Place & { onClose: () => void }) {
  const [initial] = useState((column ?? asset).description ?? "");
  const [text, setText] = useState(initial);
  const [isPreviewed, setPreviewed] = useState(false);
  const versioned = useVersion(asset);
  const change = column ? { columns: { [column.name]: text.trim() } } : { description: text.trim() };
  const save = useMutation({
    mutationFn: () =>
      versioned((version) =>
        http.PATCH("/api/v1/assets/{asset_id}", { params: { path: pathOf(asset) }, body: { ...change, version } }),
      ),
    onSuccess: onClose,
    meta: { inline: true },
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!save.isPending) save.mutate();
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
        if (event.key === "Escape" && text === initial) onClose();
      }}
    >
      <textarea
        aria-label="Description"
        autoFocus
        hidden={isPreviewed}
        rows={column ? 3 : 7}
        placeholder="What it holds, and what to know before using it. Markdown works."
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {isPreviewed && (
        <div className={styles.preview} role="group" aria-label="Preview">
          <Markdown>{text}</Markdown>
        </div>
      )}
      {save.error && <Refusal error={save.error} />}
      <div className="row spread">
        <Button icon={Eye} aria-pressed={isPreviewed} onClick={() => setPreviewed(!isPreviewed)}>
          Preview
        </Button>
        <div className="row">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            {save.error instanceof Overtaken ? "Replace theirs" : "Save"}
          </Button>
        </div>
      </div>
    </form>
  );
}

export function Description({ asset, column }: Place) {
  const [isEditing, setEditing] = useState(false);
  const pencil = useRef<HTMLButtonElement>(null);
  const canEdit = useCanEdit(asset);
  const { description } = column ?? asset;
  const edited = asset.edited[column ? `description:${column.name.toLowerCase()}` : "description"];

  function close() {
    flushSync(() => setEditing(false));
    pencil.current?.focus();
  }

  if (isEditing) return <Editor asset={asset} column={column} onClose={close} />;
  const edit = <IconButton ref={pencil} icon={Pencil} label="Edit the description" onClick={() => setEditing(true)} />;
  return (
    <Entry edit={canEdit && edit}>
      <div className="stack tight">
        {description ? <Markdown>{description}</Markdown> : <None>No description yet.</None>}
        {description && edited && (
          <span className="muted small">
            Edited by {edited.by}, <Time at={edited.at} />
          </span>
        )}
      </div>
    </Entry>
  );
}
