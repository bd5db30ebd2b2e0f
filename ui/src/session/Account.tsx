import { useMutation } from "@tanstack/react-query";
import { CircleUserRound, LogOut } from "lucide-react";
import { useState } from "react";

import { http } from "@/api/client";
import { Badge } from "@/kit/Badge";
import { Button, IconButton } from "@/kit/Button";
import { Dialog } from "@/kit/Dialog";
import { Facts } from "@/kit/Page";
import { Nothing } from "@/kit/text";

import styles from "./Account.module.css";
import { readSession, useViewer } from "./session";

async function signOut() {
  await readSession(); // another tab may have signed in anew, which changes the CSRF token
  await http.DELETE("/api/v1/session");
  location.assign("/sign-in");
}

export function Account() {
  const viewer = useViewer();
  const [isOpen, setOpen] = useState(false);
  const leaving = useMutation({ mutationFn: signOut, meta: { readOnly: true } });
  if (!viewer) return null;
  return (
    <>
      <Button variant="quiet" icon={CircleUserRound} title="Your access" onClick={() => setOpen(true)}>
        <span className={`clipped ${styles.name}`}>{viewer.name}</span>
      </Button>
      <IconButton icon={LogOut} label="Sign out" busy={leaving.isPending} onClick={() => leaving.mutate()} />
      {isOpen && (
        <Dialog title="Your access" onClose={() => setOpen(false)}>
          <Facts
            facts={{
              [viewer.user ? "User" : "Token"]: viewer.name,
              Scopes: <Badges names={viewer.scopes} />,
              Groups: <Badges names={viewer.groups} />,
            }}
          />
        </Dialog>
      )}
    </>
  );
}

function Badges({ names }: { names: string[] }) {
  if (names.length === 0) return <Nothing />;
  return (
    <span className="row tight">
      {names.map((name) => (
        <Badge key={name}>{name}</Badge>
      ))}
    </span>
  );
}
