import { Pencil, Plus, UserRound } from "lucide-react";

import { api, http, paged, type Schema } from "@/api/client";
import { FormButton } from "@/kit/Dialog";
import { Input, type Values } from "@/kit/forms";
import { Card } from "@/kit/Page";
import { Empty, LoadedList } from "@/kit/states";
import { type Column, Table } from "@/kit/Table";

import { Cell } from "../cells";
import { Lines, LinesField, linesIn } from "../Lines";
import styles from "../operations.module.css";
import { AccessPage } from "./AccessPage";

type User = Schema<"UserDetail">;

function save(id: string, values: Values) {
  const [roles, groups] = [linesIn(values, "roles"), linesIn(values, "groups")];
  const body = { roles, groups, region: values.text("region") };
  return http.PUT("/api/v1/users/{user_id}", { params: { path: { user_id: id } }, body });
}

function Attributes({ user }: { user?: User }) {
  return (
    <>
      <div className={styles.pair}>
        <LinesField label="Roles" name="roles" items={user?.roles} />
        <LinesField label="Groups" name="groups" items={user?.groups} />
      </div>
      <Input label="Region" name="region" hint="Such as eu or us." defaultValue={user?.region} />
      <p className="muted small">What single sign-on says of a user replaces this at their next sign-in.</p>
    </>
  );
}

function Edit({ user }: { user: User }) {
  const onSubmit = (values: Values) => save(user.id, values);
  return (
    <FormButton label={`Edit ${user.id}`} icon={Pencil} iconOnly title={user.id} action="Save" onSubmit={onSubmit}>
      <Attributes user={user} />
    </FormButton>
  );
}

function Add({ known }: { known: User[] }) {
  async function add(values: Values) {
    const id = values.text("id");
    if (known.some((user) => user.id === id)) throw new Error(`there is already a user ${id}. Edit them in the list`);
    await save(id, values);
  }
  return (
    <FormButton label="Add a user" icon={Plus} variant="primary" title="Add a user" action="Add" onSubmit={add}>
      <Input label="User" name="id" required pattern=".*\S.*" maxLength={256} hint="As their tokens name them." />
      <Attributes />
    </FormButton>
  );
}

const COLUMNS: Column<User>[] = [
  { name: "User", cell: ({ id }) => <Cell>{id}</Cell> },
  { name: "Roles", cell: ({ roles }) => <Lines items={roles} /> },
  { name: "Groups", cell: ({ groups }) => <Lines items={groups} /> },
  { name: "Region", cell: ({ region }) => <Cell>{region}</Cell> },
  { name: "Actions", kind: "actions", cell: (user) => <Edit user={user} /> },
];

export default function Users() {
  const users = api.useInfiniteQuery("get", "/api/v1/users", { params: { query: { limit: 500 } } }, paged);
  const empty = (
    <Empty icon={UserRound} title="No user yet">
      Add one to give them groups. A token made for them then sees the assets that are restricted to those groups.
    </Empty>
  );
  return (
    <AccessPage
      title="Users"
      about="People’s roles, groups and regions. Their groups decide which restricted assets they see."
      actions={<Add known={users.data?.pages.flatMap(({ items }) => items) ?? []} />}
    >
      <Card>
        <LoadedList query={users} empty={empty}>
          {(rows) => <Table label="Users" rows={rows} rowKey={(user) => user.id} columns={COLUMNS} />}
        </LoadedList>
      </Card>
    </AccessPage>
  );
}
