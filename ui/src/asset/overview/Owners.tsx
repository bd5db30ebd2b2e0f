import { Mail, MessageSquare, User, Users } from "lucide-react";
import { Link } from "react-router";

import type { Schema } from "@/api/client";
import { filter, searchPath } from "@/kit/assets";
import { Card } from "@/kit/Page";

import { type Asset, useCanEdit } from "../asset";
import styles from "../Asset.module.css";
import { EditOwners } from "../editing/fields";
import { useFirst } from "../lists";
import { None } from "../parts";

const MOST_MEMBERS = 6;

// Encoded, so that an address cannot bring headers of its own.
const mailto = (email: string) => `mailto:${email.split("@").map(encodeURIComponent).join("@")}`;

function Owner({ id, contact }: { id: string; contact?: Schema<"Contact"> }) {
  const isTeam = contact ? contact.kind === "team" : id.startsWith("team:");
  const email = contact?.email ?? (/^[^@\s:]+@[^@\s]+$/.test(id) ? id : null);
  const members = contact?.members ?? [];
  return (
    <li className="stack tight">
      <span className="asset-link">
        {isTeam ? <Users /> : <User />}
        <Link to={searchPath(filter("owner", id))} title={`All that ${id} owns`}>
          <strong>{contact?.name ?? id}</strong>
        </Link>
      </span>
      {email && (
        <span className="asset-link muted">
          <Mail />
          <a href={mailto(email)}>{email}</a>
        </span>
      )}
      {contact?.chat && (
        <span className="asset-link muted">
          <MessageSquare />
          {contact.chat}
        </span>
      )}
      {members.length > 0 && (
        <span className="muted small">
          {members.slice(0, MOST_MEMBERS).join(", ")}
          {members.length > MOST_MEMBERS && ` and ${members.length - MOST_MEMBERS} more`}
        </span>
      )}
    </li>
  );
}

export function Owners({ asset }: { asset: Asset }) {
  const [owners, more] = useFirst(asset.owners, 8);
  return (
    <Card title="Owners" actions={useCanEdit(asset) && <EditOwners asset={asset} />}>
      {owners.length === 0 && <None>Nobody owns it yet.</None>}
      <ul className={styles.list} style={{ gap: 12 }}>
        {owners.map((id) => (
          <Owner key={id} id={id} contact={asset.contacts.find((it) => it.id === id)} />
        ))}
      </ul>
      {more}
    </Card>
  );
}
