import { useMutation } from "@tanstack/react-query";
import { type SubmitEvent, useState } from "react";
import { Link } from "react-router";

import { cache } from "@/api/cache";
import { http, rawBody, type Schema } from "@/api/client";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";
import { describe } from "@/kit/errors";
import { count } from "@/kit/format";
import { Input, Values } from "@/kit/forms";

import styles from "../operations.module.css";
import { Remarks } from "../Remarks";
import { zip } from "./zip";

const LARGEST = 256 * 2 ** 20;

async function upload({ files, values }: { files: File[]; values: Values }) {
  if (files.reduce((size, file) => size + file.size, 0) > LARGEST)
    throw new Error("an upload may have 256 MiB at most. Put the files in a ZIP archive");
  const only = files.length === 1 ? files[0] : undefined;
  const query = {
    name: only?.name,
    namespace: values.optional("namespace"),
    database: values.optional("database"),
    dialect: values.optional("dialect"),
  };
  return (await http.POST("/api/v1/ingest", { params: { query }, ...rawBody(only ?? (await zip(files))) })).data;
}

const worded = ({ file, line, reason }: Schema<"FileRemark">) =>
  [file, line && `line ${line}`, reason].filter(Boolean).join(": ");

function Report({ read }: { read: Schema<"FilesRead"> }) {
  const counts = Object.entries(read.read).map(([noun, total]) => count(total, noun, `${noun.replace(/ry$/, "rie")}s`));
  return (
    <>
      {counts.length > 0 && (
        <Banner tone="good" title={`Read ${counts.join(", ")}.`}>
          {read.namespaces.length > 0 && `The assets are in ${read.namespaces.join(", ")}.`}
        </Banner>
      )}
      {read.problems.length > 0 && (
        <Banner tone="bad" title="Left out">
          <Remarks remarks={read.problems.map(worded)} />
        </Banner>
      )}
      {read.notices.length > 0 && (
        <Banner tone="accent" title="Worth knowing">
          <Remarks remarks={read.notices.map(worded)} />
        </Banner>
      )}
      {read.gaps.length > 0 && (
        <Banner tone="warn">
          Some SQL could not be traced in full: <Link to="/gaps">{count(read.gaps.length, "gap")}</Link>.
        </Banner>
      )}
    </>
  );
}

/** The page behind is refreshed only at the end, since a page with assets may no longer hold this dialog. */
export function UploadFiles({ onClose }: { onClose: () => void }) {
  const [files, setFiles] = useState<File[]>([]);
  const send = useMutation({ mutationFn: upload, meta: { inline: true, readOnly: true } });
  function close() {
    onClose();
    void cache.invalidateQueries();
  }
  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    send.mutate({ files, values: new Values(event.currentTarget) });
  }
  return (
    <Dialog title="Upload files" onClose={close}>
      {send.data ? (
        <div className="stack">
          <Report read={send.data} />
          <footer>
            <Button variant="primary" autoFocus onClick={close}>
              Done
            </Button>
          </footer>
        </div>
      ) : (
        <form className="stack" onSubmit={submit}>
          <Input
            label="Files"
            hint="For dbt, choose manifest.json and catalog.json together. A ZIP archive works too."
            type="file"
            className={styles.files}
            multiple
            required
            onChange={(event) => setFiles([...(event.target.files ?? [])])}
          />
          <Input
            label="Warehouse"
            name="namespace"
            placeholder="postgres://db:5432"
            hint="Its namespace, as your pipelines spell it. Left empty, it is worked out from known tables."
          />
          <div className={styles.pair}>
            <Input label="Database" name="database" hint="For short table names in SQL." />
            <Input label="SQL dialect" name="dialect" hint="By default, the warehouse’s." />
          </div>
          {send.error && <Banner tone="bad">{describe(send.error)}</Banner>}
          <footer>
            <Button onClick={close}>Cancel</Button>
            <Button type="submit" variant="primary" busy={send.isPending}>
              Upload
            </Button>
          </footer>
        </form>
      )}
    </Dialog>
  );
}
