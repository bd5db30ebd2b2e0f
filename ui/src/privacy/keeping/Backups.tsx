import { DatabaseBackup, Plus, Trash2 } from "lucide-react";

import { api, http, paged, type Schema } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { count, date } from "@/kit/format";
import { Input, type Values } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { Table } from "@/kit/Table";
import { toast } from "@/kit/toasts";

function NewBackup() {
  const register = (values: Values) =>
    http.POST("/api/v1/privacy/backups", {
      body: {
        source: values.text("source"),
        label: values.text("label"),
        taken_at: values.optional("taken"),
        expires_at: values.text("expires"),
      },
    });
  return (
    <FormButton
      label="Register a backup"
      icon={Plus}
      variant="primary"
      title="Register a backup"
      action="Register it"
      onSubmit={register}
    >
      <Input name="source" label="The source's name" required />
      <Input name="label" label="Label" />
      <div className="halves">
        <Input name="taken" type="date" label="Taken on" hint="Now, if left empty." />
        <Input name="expires" type="date" label="Expires on" required />
      </div>
    </FormButton>
  );
}

function Actions({ backup }: { backup: Schema<"BackupCard"> }) {
  async function replay() {
    const { data } = await http.POST("/api/v1/privacy/replays", { body: { backup: backup.id } });
    if (data) toast(`${count(data.requests.length, "erasure")} will run again`);
    if (data?.unreplayable.length) {
      toast(`${count(data.unreplayable.length, "erasure")} cannot run again, as the identifiers are destroyed.`, "bad");
    }
  }
  const forget = () =>
    http.DELETE("/api/v1/privacy/backups/{backup_id}", { params: { path: { backup_id: backup.id } } });
  return (
    <>
      <FormButton
        label="It was restored"
        title="Erase again after a restore"
        action="Erase again"
        danger
        onSubmit={replay}
      >
        <p>Everyone who was erased from {backup.source} since this backup was taken is erased again.</p>
      </FormButton>
      <FormButton
        label="Forget it"
        icon={Trash2}
        iconOnly
        title="Forget the backup"
        action="Forget it"
        danger
        onSubmit={forget}
      >
        <p>Only if it has been destroyed. Identifiers that are kept for its sake may then be destroyed too.</p>
      </FormButton>
    </>
  );
}

export default function Backups() {
  const backups = api.useInfiniteQuery("get", "/api/v1/privacy/backups", {}, paged);
  return (
    <>
      <div className="row spread">
        <span className="muted">
          Certificates list these as not examined, and erasures can be replayed until they expire.
        </span>
        <NewBackup />
      </div>
      <Card>
        <LoadedList query={backups} empty={<Empty icon={DatabaseBackup} title="No backups are registered" />}>
          {(rows) => (
            <Table
              label="Backups"
              rows={rows}
              rowKey={(it) => it.id}
              columns={[
                { name: "Source", cell: (it) => it.source },
                { name: "Label", cell: (it) => it.label },
                { name: "Taken", cell: (it) => date(it.taken_at) },
                { name: "Expires", cell: (it) => date(it.expires_at) },
                { name: "Actions", kind: "actions", cell: (it) => <Actions backup={it} /> },
              ]}
            />
          )}
        </LoadedList>
      </Card>
    </>
  );
}
