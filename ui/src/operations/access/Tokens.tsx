import { KeyRound } from "lucide-react";

import { api, http, paged, type Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { Badge } from "@/kit/Badge";
import { FormButton } from "@/kit/Dialog";
import { ago } from "@/kit/format";
import { Checkbox } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Time } from "@/kit/text";

import { Cell } from "../cells";
import { AccessPage } from "./AccessPage";
import { NewToken } from "./NewToken";

type Token = Schema<"TokenCard">;

const hasExpired = ({ expires_at }: Token) => expires_at !== null && Date.parse(expires_at) <= Date.now();
const hasEnded = (token: Token) => token.revoked_at !== null || hasExpired(token);

function Expiry({ token }: { token: Token }) {
  if (token.revoked_at) return <Badge tone="bad">Revoked {ago(token.revoked_at)}</Badge>;
  if (!token.expires_at) return "Never";
  return hasExpired(token) ? <Badge>Expired {ago(token.expires_at)}</Badge> : <Time at={token.expires_at} />;
}

function Revoke({ token }: { token: Token }) {
  const revoke = () => http.DELETE("/api/v1/tokens/{token_id}", { params: { path: { token_id: token.id } } });
  return (
    <FormButton label="Revoke" title={`Revoke ${token.name}?`} action="Revoke" danger done="Revoked" onSubmit={revoke}>
      <p>
        Whatever uses it is refused from now on, and whoever signed in with it is signed out, even you. This cannot be
        undone.
      </p>
    </FormButton>
  );
}

const COLUMNS: Column<Token>[] = [
  { name: "Name", cell: ({ name, user }) => <Cell note={user && `Acts as ${user}`}>{name}</Cell> },
  {
    name: "Scopes",
    cell: ({ scopes }) => (
      <span className="row tight">
        {scopes.map((scope) => (
          <Badge key={scope} tone={scope === "admin" ? "accent" : "neutral"}>
            {scope}
          </Badge>
        ))}
      </span>
    ),
  },
  { name: "Namespaces", cell: ({ namespaces }) => <Cell>{namespaces?.join(", ") ?? "All"}</Cell> },
  { name: "Created", cell: ({ created_at }) => <Time at={created_at} /> },
  { name: "Expires", cell: (token) => <Expiry token={token} /> },
  { name: "Actions", kind: "actions", cell: (token) => !hasEnded(token) && <Revoke token={token} /> },
];

export default function Tokens() {
  const [address, setAddress] = useAddress();
  const withEnded = Boolean(address("ended"));
  const tokens = api.useInfiniteQuery("get", "/api/v1/tokens", { params: { query: { limit: 1000 } } }, paged);
  const empty = <Empty icon={KeyRound} title="No token is in force" />;
  function list(all: Token[]) {
    const rows = all.filter((token) => withEnded || !hasEnded(token)).reverse();
    return rows.length > 0 ? <Table label="Tokens" rows={rows} rowKey={(it) => it.id} columns={COLUMNS} /> : empty;
  }
  return (
    <AccessPage
      title="Tokens"
      about="What people and programs sign in with, and what each may do."
      actions={<NewToken />}
    >
      <div>
        <Checkbox
          label="Show revoked and expired tokens"
          defaultChecked={withEnded}
          onChange={(event) => setAddress({ ended: event.target.checked ? "true" : null }, { replace: true })}
        />
      </div>
      <Card>
        <LoadedList query={tokens} empty={empty}>
          {list}
        </LoadedList>
      </Card>
    </AccessPage>
  );
}
