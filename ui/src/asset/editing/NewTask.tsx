import { ListPlus } from "lucide-react";

import { http } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { Input, TextArea, type Values } from "@/kit/forms";

import { nameOf, type Place } from "../asset";
import { Suggesting } from "./Suggesting";

export function NewTask({ asset, column }: Place) {
  const create = (values: Values) =>
    http.POST("/api/v1/tasks", {
      body: {
        asset: asset.id,
        column: column?.name,
        title: values.text("title"),
        description: values.optional("description"),
        assignee: values.optional("assignee"),
        due: values.optional("due"),
      },
    });
  return (
    <FormButton
      label="Open a task"
      icon={ListPlus}
      title={`Open a task on ${nameOf({ asset, column })}`}
      action="Open the task"
      done="The task is open."
      onSubmit={create}
    >
      <Input label="Title" name="title" required />
      <TextArea label="Details" name="description" rows={3} />
      <Suggesting from="owners" label="Assignee" name="assignee" initial={asset.owners[0]} />
      <Input label="Due" name="due" type="date" />
    </FormButton>
  );
}
