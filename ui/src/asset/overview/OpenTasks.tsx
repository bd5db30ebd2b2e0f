import { Link } from "react-router";

import { api, paged } from "@/api/client";
import { Badge } from "@/kit/Badge";
import { ago } from "@/kit/format";
import { Card } from "@/kit/Page";
import { LoadedList } from "@/kit/states";

import { type Asset, useCanEdit } from "../asset";
import styles from "../Asset.module.css";
import { NewTask } from "../editing/NewTask";
import { None } from "../parts";

export function OpenTasks({ asset }: { asset: Asset }) {
  const query = { asset: asset.id, state: "open", limit: 5 } as const;
  const tasks = api.useInfiniteQuery("get", "/api/v1/tasks", { params: { query } }, paged);
  return (
    <Card title="Open tasks" actions={useCanEdit(asset) && <NewTask asset={asset} />}>
      <LoadedList query={tasks} empty={<None>None.</None>}>
        {(items) => (
          <ul className={styles.list}>
            {items.map(({ id, title, column, assignee, due, overdue }) => (
              <li key={id}>
                <Link to={`/tasks/${id}`}>{title}</Link> {overdue && <Badge tone="bad">Overdue</Badge>}
                <p className="muted small">
                  {[column, assignee ?? "Unassigned", due && `due ${ago(due)}`].filter(Boolean).join(" · ")}
                </p>
              </li>
            ))}
          </ul>
        )}
      </LoadedList>
    </Card>
  );
}
