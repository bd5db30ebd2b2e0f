import { useMutation, useQuery } from "@tanstack/react-query";
import { Bell, BellOff } from "lucide-react";

import { http } from "@/api/client";
import { Button } from "@/kit/Button";
import { FormButton } from "@/kit/Dialog";
import { Checkbox, Select, type Values } from "@/kit/forms";

import type { Asset } from "./asset";
import { everyPage } from "./lists";

function Destination() {
  const { data = [] } = useQuery({
    queryKey: ["every destination"],
    queryFn: () => everyPage((query) => http.GET("/api/v1/destinations", { params: { query } })),
  });
  const others = Object.fromEntries(data.map(({ name }) => [name, `My inbox and ${name}`]));
  return data.length > 0 && <Select label="Send to" name="destination" options={{ "": "My inbox", ...others }} />;
}

export function Follow({ asset }: { asset: Asset }) {
  const subscriptions = useQuery({
    queryKey: ["every subscription"],
    queryFn: () => everyPage((query) => http.GET("/api/v1/subscriptions", { params: { query } })),
  });
  const mine = subscriptions.data?.filter((it) => it.asset?.id === asset.id) ?? [];
  const unfollow = useMutation({
    async mutationFn() {
      for (const { id } of mine)
        await http.DELETE("/api/v1/subscriptions/{subscription_id}", { params: { path: { subscription_id: id } } });
    },
    meta: { done: "You no longer follow this asset." },
  });

  function follow(values: Values) {
    const watch = values.checked("upstream") ? "upstream" : "asset";
    return http.POST("/api/v1/subscriptions", {
      body: { watch, asset: asset.id, destination: values.optional("destination") },
    });
  }

  return mine.some(({ active }) => active) ? (
    <Button icon={BellOff} busy={unfollow.isPending} onClick={() => unfollow.mutate()}>
      Unfollow
    </Button>
  ) : (
    <FormButton
      label="Follow"
      icon={Bell}
      disabled={subscriptions.isPending}
      title={`Follow ${asset.name}`}
      action="Follow"
      done="You follow this asset."
      onSubmit={follow}
    >
      <p>You get a notice when something happens to it, such as a failed run or a change of schema.</p>
      <Checkbox name="upstream" label="Also follow everything upstream of it" />
      <Destination />
    </FormButton>
  );
}
