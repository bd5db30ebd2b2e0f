import { Users } from "lucide-react";
import { Link } from "react-router";

import { useAddress } from "@/kit/address";
import { filter, searchPath } from "@/kit/assets";
import { capitalised } from "@/kit/format";
import { Card } from "@/kit/Page";
import { Empty, Loaded } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Nothing } from "@/kit/text";
import { useCan } from "@/session/session";

import { Few } from "../parts/Few";
import { matches, TextFilter } from "../parts/filters";
import { useOwners } from "../parts/lists";
import { Brief, Names } from "../parts/text";
import { CoverageFrame } from "./CoverageFrame";
import { NewOwner, type Owner, OwnerActions } from "./teamForms";

function Name({ owner }: { owner: Owner }) {
  return (
    <>
      <Link to={searchPath(filter("owner", owner.id))}>
        <Brief>{owner.name ?? owner.id}</Brief>
      </Link>
      <span className="small">
        <Brief muted>{capitalised(owner.kind) + (owner.name ? ` · ${owner.id}` : "")}</Brief>
      </span>
    </>
  );
}

function Contact({ owner: { email, chat } }: { owner: Owner }) {
  if (!email && !chat) return <Nothing />;
  return (
    <>
      {email && (
        <a href={`mailto:${email.split("@").map(encodeURIComponent).join("@")}`}>
          <Brief>{email}</Brief>
        </a>
      )}
      {chat && <Brief muted>{chat}</Brief>}
    </>
  );
}

export default function Teams() {
  const owners = useOwners();
  const mayEdit = useCan()("steward");
  const wanted = useAddress()[0]("q");
  const found = owners.data?.filter((it) => matches(wanted, it.id, it.name, it.email, ...it.members)) ?? [];
  return (
    <CoverageFrame actions={mayEdit && owners.data && <NewOwner known={owners.data} />}>
      <div className="filters">
        <TextFilter name="q" label="Find" placeholder="A name or a member" />
      </div>
      <Card>
        <Loaded query={owners}>
          {() =>
            found.length === 0 ? (
              <Empty icon={Users} title={wanted ? "Nobody matches" : "No teams or people yet"}>
                An entry here says how to reach an owner, and who hears of a team's notices.
              </Empty>
            ) : (
              <Few of={found}>
                {(rows) => (
                  <Table
                    label="Teams and people"
                    rows={rows}
                    rowKey={(it) => it.id}
                    columns={[
                      { name: "Name", width: "24%", cell: (it) => <Name owner={it} /> },
                      { name: "Description", cell: (it) => <Brief>{it.description}</Brief> },
                      { name: "Contact", width: "28%", cell: (it) => <Contact owner={it} /> },
                      { name: "Members", width: "22%", cell: (it) => <Names names={it.members} /> },
                      mayEdit && { name: "Actions", kind: "actions", cell: (it) => <OwnerActions owner={it} /> },
                    ]}
                  />
                )}
              </Few>
            )
          }
        </Loaded>
      </Card>
    </CoverageFrame>
  );
}
