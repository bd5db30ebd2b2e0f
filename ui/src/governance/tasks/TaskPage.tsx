import { RotateCcw, UserCheck } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "react-router";

import { cache } from "@/api/cache";
import { api, ApiError, type Schema } from "@/api/client";
import { AssetLink } from "@/kit/assets";
import { Button } from "@/kit/Button";
import { describe } from "@/kit/errors";
import { sentence } from "@/kit/format";
import { TextArea } from "@/kit/forms";
import { Markdown } from "@/kit/Markdown";
import { Card, Facts, Page } from "@/kit/Page";
import { Loaded } from "@/kit/states";
import { Time } from "@/kit/text";
import { toast } from "@/kit/toasts";
import { useCan, useViewer } from "@/session/session";

import { History } from "./History";
import { Due, State, STATES, type Task } from "./task";
import { EditTask } from "./taskForms";

/** If someone else got there first, the page shows what they did, and the change can be made again. */
function useChange(onSuccess: () => void) {
  async function onError(error: unknown) {
    const isClash = error instanceof ApiError && error.status === 409;
    toast(isClash ? sentence(error.message) : describe(error), "bad");
    if (isClash) await cache.invalidateQueries();
  }
  return api.useMutation("patch", "/api/v1/tasks/{task_id}", { onSuccess, onError, meta: { inline: true } });
}

/** A comment, which goes with the change of state if there is one. */
function Reply({ task }: { task: Task }) {
  const [text, setText] = useState("");
  const change = useChange(() => setText(""));
  const comment = text.trim();
  const send = (state?: Task["state"]) =>
    change.mutate({ params: { path: { task_id: task.id } }, body: { state, comment, version: task.version } });
  const moveTo = (state: Task["state"]) => ({ disabled: change.isPending, onClick: () => send(state) });
  return (
    <div className="stack">
      <TextArea
        label="Your comment"
        rows={3}
        maxLength={20_000}
        placeholder="You can use Markdown. Ctrl+Enter sends it."
        value={text}
        readOnly={change.isPending}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={({ key, ctrlKey, metaKey }) => {
          if (key === "Enter" && (ctrlKey || metaKey) && comment && !change.isPending) send();
        }}
      />
      <div className="row spread">
        <div className="row">
          {task.state === "open" ? (
            <>
              <Button icon={STATES.done.icon} {...moveTo("done")}>
                Mark as done
              </Button>
              <Button icon={STATES.cancelled.icon} {...moveTo("cancelled")}>
                Cancel the task
              </Button>
            </>
          ) : (
            <Button icon={RotateCcw} {...moveTo("open")}>
              Reopen
            </Button>
          )}
        </div>
        <Button variant="primary" disabled={!comment || change.isPending} onClick={() => send()}>
          Comment
        </Button>
      </div>
    </div>
  );
}

function TakeOver({ task }: { task: Task }) {
  const assignee = useViewer()?.name;
  const change = useChange(() => toast("Assigned to you"));
  if (!assignee || task.state !== "open" || task.assignee?.replace(/^user:/, "") === assignee) return null;
  const request = { params: { path: { task_id: task.id } }, body: { assignee, comment: "", version: task.version } };
  return (
    <Button icon={UserCheck} busy={change.isPending} onClick={() => change.mutate(request)}>
      Assign to me
    </Button>
  );
}

function Details({ task }: { task: Schema<"TaskDetail"> }) {
  const mayEdit = useCan()("steward");
  return (
    <Page
      title={task.title}
      about={
        <>
          Opened <Time at={task.created_at} /> by {task.created_by} · <Link to="/tasks">All tasks</Link>
        </>
      }
      actions={
        mayEdit && (
          <>
            <TakeOver task={task} />
            <EditTask task={task} />
          </>
        )
      }
    >
      <div className="with-aside">
        <div className="stack">
          {task.description && (
            <Card title="Description">
              <Markdown>{task.description}</Markdown>
            </Card>
          )}
          <Card title="History">
            <History steps={task.history} />
            {mayEdit && <Reply task={task} />}
          </Card>
        </div>
        <Card title="Details">
          <Facts
            facts={{
              State: <State state={task.state} />,
              Assignee: task.assignee ?? <span className="muted">Nobody</span>,
              Due: <Due task={task} />,
              About: task.asset && <AssetLink asset={task.asset} column={task.column} />,
            }}
          />
        </Card>
      </div>
    </Page>
  );
}

export default function TaskPage() {
  const { id = "" } = useParams();
  const task = api.useQuery("get", "/api/v1/tasks/{task_id}", { params: { path: { task_id: id } } });
  return <Loaded query={task}>{(it) => <Details key={it.id} task={it} />}</Loaded>;
}
