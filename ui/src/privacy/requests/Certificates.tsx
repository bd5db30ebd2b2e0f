import { BadgeCheck, Printer } from "lucide-react";

import { api, paged, type Schema } from "@/api/client";
import { Card } from "@/kit/Page";
import { Empty, Loaded, LoadedList } from "@/kit/states";
import { Table } from "@/kit/Table";
import { Code, Time } from "@/kit/text";

import { Download } from "../Download";
import { NAME_AND_STAGE } from "./Requests";

export const hasCertificate = ({ right, stage }: Schema<"PrivacyRequestCard">) =>
  right === "erasure" && (stage === "complete" || stage === "incomplete");

export function CertificateLinks({ id }: { id: string }) {
  return (
    <>
      <a className="button" href={`/api/v1/privacy/requests/${id}/certificate.html`} target="_blank" rel="noreferrer">
        <Printer />
        Certificate
      </a>
      <Download path={`requests/${id}/certificate`} name={`certificate-${id}.json`}>
        JSON
      </Download>
    </>
  );
}

export default function Certificates() {
  const query = { right: "erasure", limit: 1000 } as const;
  const requests = api.useInfiniteQuery("get", "/api/v1/privacy/requests", { params: { query } }, paged);
  const key = api.useQuery("get", "/api/v1/privacy/certificate-key");
  const empty = (
    <Empty icon={BadgeCheck} title="No certificates yet">
      One is issued when an erasure has run. It gives each dataset's true state.
    </Empty>
  );
  return (
    <>
      <Card>
        <LoadedList query={requests} empty={empty}>
          {(rows) =>
            rows.some(hasCertificate) ? (
              <Table
                label="Certificates"
                rows={rows.filter(hasCertificate).reverse()}
                rowKey={(it) => it.id}
                columns={[
                  ...NAME_AND_STAGE,
                  { name: "Completed", cell: (it) => <Time at={it.completed_at} /> },
                  { name: "Files", kind: "actions", cell: (it) => <CertificateLinks id={it.id} /> },
                ]}
              />
            ) : (
              empty
            )
          }
        </LoadedList>
      </Card>
      <Card title="Checking one, with no server">
        <Loaded query={key}>
          {(it) => <Code>{`dyeline certificate verify FILE --public-key ${it.public_key}`}</Code>}
        </Loaded>
      </Card>
    </>
  );
}
