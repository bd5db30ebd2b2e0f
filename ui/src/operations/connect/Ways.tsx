import { Upload } from "lucide-react";

import { Button } from "@/kit/Button";
import { Card } from "@/kit/Page";
import { useCan } from "@/session/session";

import { AddSource } from "../sources/AddSource";
import { SendEvents } from "./SendEvents";

/** The three ways in which lineage gets in. */
export function Ways({ onUpload }: { onUpload: () => void }) {
  const can = useCan();
  const upload = (
    <Button icon={Upload} onClick={onUpload}>
      Upload files
    </Button>
  );
  return (
    <>
      <SendEvents />
      <div className="halves">
        <Card title="Upload what you have" actions={can("ingest") && upload}>
          <p className="muted">
            A dbt manifest, SQL scripts, a database dump or a query log. SQL is traced to the column, and stored without
            its values. {!can("ingest") && "This needs the ingest scope."}
          </p>
        </Card>
        <Card title="Scan a database" actions={can("admin") && <AddSource />}>
          <p className="muted">
            Reads the tables and views of a database, a warehouse or a lake, and finds the columns that hold personal
            data. {!can("admin") && "An administrator can add one."}
          </p>
        </Card>
      </div>
    </>
  );
}
