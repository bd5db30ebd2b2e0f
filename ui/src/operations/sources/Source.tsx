import { Pencil, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { flushSync } from "react-dom";
import { Link, useNavigate, useParams } from "react-router";

import { cache } from "@/api/cache";
import { api, http, type Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { filter, searchPath } from "@/kit/assets";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { FormButton } from "@/kit/Dialog";
import { count } from "@/kit/format";
import type { Values } from "@/kit/forms";
import { Card, Facts, Page } from "@/kit/Page";
import { Empty, Loaded, Loading } from "@/kit/states";
import { Time } from "@/kit/text";

import { Cell } from "../cells";
import { History } from "./History";
import { ScanReport } from "./ScanReport";
import { pace } from "./scans";
import { schedule, SettingsFields, settingsIn, sourcePath } from "./settings";

interface Props {
  source: Schema<"SourceDetail">;
  /** For when the source's address has ended. */
  leaveFor: (path: string) => Promise<void>;
}

const paramsOf = ({ name }: Props["source"]) => ({ path: { name } });

function Actions({ source, leaveFor }: Props) {
  const [, setAddress] = useAddress();
  const params = paramsOf(source);
  const scan = api.useMutation("post", "/api/v1/sources/{name}/scans", {
    meta: { done: `Scanned ${source.name}` },
    onMutate: () => setAddress({ scan: null }),
    // A scan that failed is part of the history too.
    onError: () => cache.invalidateQueries(),
  });
  async function remove() {
    await http.DELETE("/api/v1/sources/{name}", { params });
    await leaveFor("/sources");
  }
  return (
    <>
      <FormButton
        label="Remove"
        icon={Trash2}
        title={`Remove ${source.name}?`}
        action="Remove"
        danger
        onSubmit={remove}
      >
        <p>Its credentials and its scans are deleted. Its assets stay in the catalog, with their tags.</p>
      </FormButton>
      <Button variant="primary" icon={RefreshCw} busy={scan.isPending} onClick={() => scan.mutate({ params })}>
        Scan now
      </Button>
    </>
  );
}

function HeldRemovals({ source }: Pick<Props, "source">) {
  const [, setAddress] = useAddress();
  const datasets = count(source.awaiting_approval, "dataset");
  async function approve() {
    await http.POST("/api/v1/sources/{name}/approval", { params: paramsOf(source) });
    setAddress({ scan: null });
  }
  const action = (
    <FormButton label="Approve" title={`Mark ${datasets} as dropped?`} action="Approve" danger onSubmit={approve}>
      <p>
        The source is scanned again, and those that are still missing are marked as dropped. Their lineage and tags
        stay, and one that comes back is live again.
      </p>
    </FormButton>
  );
  return (
    <Banner tone="warn" title={`The source no longer lists ${datasets}.`} action={action}>
      That could also be a lost permission, so the catalog keeps them until you approve.
    </Banner>
  );
}

function Settings({ source, leaveFor }: Props) {
  async function save(values: Values) {
    const body = { ...settingsIn(values), free_text: values.checked("free_text") };
    const { data } = await http.PATCH("/api/v1/sources/{name}", { params: paramsOf(source), body });
    if (data && data.name !== source.name) await leaveFor(sourcePath(data.name));
  }
  const edit = (
    <FormButton label="Edit settings" icon={Pencil} iconOnly title="Settings" action="Save" onSubmit={save}>
      <SettingsFields source={source} />
      <p className="muted small">To change the password, add the source again with its new URL.</p>
    </FormButton>
  );
  const assets = source.last_scan?.namespaces.map((namespace) => (
    <Cell key={namespace}>
      <Link to={searchPath(filter("namespace", namespace))}>{namespace}</Link>
    </Cell>
  ));
  return (
    <Card title="Settings" actions={edit}>
      <Facts
        facts={{
          Schedule: schedule(source.every_seconds),
          "Next scan": source.next_scan_at && <Time at={source.next_scan_at} />,
          Sample: source.sample_rows ? `${count(source.sample_rows, "row")} of each table` : "None: names only",
          Removals: source.removal_percent < 100 ? `Held back above ${source.removal_percent}%` : "Never held back",
          Prose: source.free_text && "Searched for names",
          "Assets in": Boolean(assets?.length) && assets,
        }}
      />
    </Card>
  );
}

function Details(props: Props) {
  const { source } = props;
  const [address] = useAddress();
  const shown = Number(address("scan")) || source.last_scan?.number;
  return (
    <Page title={source.name} about={<Cell>{source.url}</Cell>} actions={<Actions {...props} />}>
      {source.awaiting_approval > 0 && <HeldRemovals source={source} />}
      <div className="with-aside">
        <div className="stack">
          {shown ? <ScanReport name={source.name} number={shown} /> : <Empty title="Not scanned yet" />}
        </div>
        <div className="stack">
          <Settings {...props} />
          <History name={source.name} shown={shown} isRunning={source.last_scan?.state === "running"} />
        </div>
      </div>
    </Page>
  );
}

function Named({ name, leaveFor }: { name: string } & Pick<Props, "leaveFor">) {
  const source = api.useQuery(
    "get",
    "/api/v1/sources/{name}",
    { params: { path: { name } } },
    { refetchInterval: ({ state }) => !state.error && pace(state.data?.last_scan?.state === "running") },
  );
  return <Loaded query={source}>{(found) => <Details source={found} leaveFor={leaveFor} />}</Loaded>;
}

function UntilLeft({ name }: { name: string }) {
  const navigate = useNavigate();
  const [isLeaving, setLeaving] = useState(false);
  async function leaveFor(path: string) {
    // At once, or the refresh that follows every edit would ask for what is no longer there.
    flushSync(() => setLeaving(true));
    await navigate(path, { replace: true });
  }
  return isLeaving ? <Loading /> : <Named name={name} leaveFor={leaveFor} />;
}

export default function Source() {
  const { name = "" } = useParams();
  return <UntilLeft key={name} name={name} />;
}
