import { keepPreviousData } from "@tanstack/react-query";
import { ListChecks, X } from "lucide-react";
import { Link } from "react-router";

import { api, paged } from "@/api/client";
import { useAddress, useSettled } from "@/kit/address";
import { AssetLink } from "@/kit/assets";
import { Button } from "@/kit/Button";
import { Card, Page } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";
import { Nothing, Time } from "@/kit/text";
import { useCan } from "@/session/session";

import { ChoiceFilter, ClearFilters, SwitchFilter, TextFilter } from "../parts/filters";
import { taskPath } from "../parts/paths";
import { Brief, Names } from "../parts/text";
import { Due, State, type Task } from "./task";
import { NewTask } from "./taskForms";

const FILTERS = ["state", "assignee", "asset", "mine", "overdue"];

const COLUMNS: Column<Task>[] = [
  {
    name: "Task",
    width: "36%",
    cell: (task) => (
      <>
        <Link to={taskPath(task.id)}>
          <Brief>{task.title}</Brief>
        </Link>
        <span className="small">
          <Brief muted>
            Opened <Time at={task.created_at} /> by {task.created_by}
          </Brief>
        </span>
      </>
    ),
  },
  {
    name: "About",
    width: "30%",
    cell: ({ asset, column }) => (asset ? <AssetLink {...{ asset, column }} /> : <Nothing />),
  },
  { name: "Assignee", cell: (task) => <Names names={task.assignee ? [task.assignee] : []} /> },
  { name: "Due", cell: (task) => <Due task={task} /> },
];

const STATE: Column<Task> = { name: "State", cell: (task) => <State state={task.state} /> };

export default function Tasks() {
  const [get, change] = useAddress();
  const mayEdit = useCan()("steward");
  const query = {
    state: get("state") === "all" ? undefined : ((get("state") ?? "open") as Task["state"]),
    assignee: useSettled(get("assignee")?.trim(), 250),
    asset: get("asset"),
    mine: Boolean(get("mine")),
    overdue: Boolean(get("overdue")),
  };
  const tasks = api.useInfiniteQuery(
    "get",
    "/api/v1/tasks",
    { params: { query } },
    { ...paged, placeholderData: keepPreviousData },
  );
  const empty = FILTERS.some(get) ? (
    <Empty icon={ListChecks} title="No task matches" />
  ) : (
    <Empty icon={ListChecks} title="No open tasks">
      A task asks a person or a team to see to an asset by a date.
    </Empty>
  );
  return (
    <Page title="Tasks" about="Work that the catalog needs, newest first." actions={mayEdit && <NewTask />}>
      <div className="filters">
        <ChoiceFilter
          name="state"
          label="State"
          options={{ "": "Open", done: "Done", cancelled: "Cancelled", all: "Any" }}
        />
        <TextFilter name="assignee" label="Assigned to" placeholder="A person or a team" />
        <SwitchFilter name="mine" label="Mine" />
        <SwitchFilter name="overdue" label="Overdue" />
        {query.asset && (
          <Button icon={X} aria-pressed onClick={() => change({ asset: null })}>
            About one asset
          </Button>
        )}
        <ClearFilters names={FILTERS} />
      </div>
      <Card>
        <LoadedList query={tasks} empty={empty}>
          {(rows) => (
            <Table label="Tasks" rows={rows} rowKey={(it) => it.id} columns={[...COLUMNS, !query.state && STATE]} />
          )}
        </LoadedList>
      </Card>
    </Page>
  );
}
