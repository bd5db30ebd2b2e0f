import { Plus } from "lucide-react";
import { useNavigate } from "react-router";

import { http } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { Input, TextArea, type Values } from "@/kit/forms";

import { EditButton } from "../parts/EditButton";
import { OwnerField } from "../parts/fields";
import { taskPath } from "../parts/paths";
import { PlaceFields } from "../parts/PlaceFields";
import type { Task } from "./task";

const read = (values: Values) => ({
  title: values.text("title"),
  description: values.text("description"),
  assignee: values.text("assignee"),
  due: values.text("due"),
});

function Fields({ task }: { task?: Task }) {
  return (
    <>
      <Input label="Title" name="title" required maxLength={200} defaultValue={task?.title} />
      <TextArea
        label="Description"
        name="description"
        hint="You can use Markdown."
        defaultValue={task?.description ?? ""}
      />
      <div className="halves">
        <OwnerField label="Assignee" name="assignee" initial={task?.assignee} />
        <Input label="Due" name="due" type="date" min="1970-01-01" max="9999-01-01" defaultValue={task?.due ?? ""} />
      </div>
    </>
  );
}

export function NewTask() {
  const navigate = useNavigate();
  async function create(values: Values) {
    const body = { ...read(values), asset: values.optional("asset"), column: values.optional("column") };
    const { data } = await http.POST("/api/v1/tasks", { body });
    if (data) await navigate(taskPath(data.id));
  }
  return (
    <FormButton
      label="New task"
      icon={Plus}
      variant="primary"
      title="New task"
      action="Create"
      done="Task created"
      onSubmit={create}
    >
      <Fields />
      <PlaceFields />
    </FormButton>
  );
}

export function EditTask({ task }: { task: Task }) {
  const record = { ...task, due: task.due?.slice(0, "2025-03-01".length) ?? null };
  const params = { path: { task_id: task.id } };
  return (
    <EditButton
      title="Edit the task"
      record={record}
      read={read}
      save={(body) => http.PATCH("/api/v1/tasks/{task_id}", { params, body })}
    >
      <Fields task={record} />
    </EditButton>
  );
}
