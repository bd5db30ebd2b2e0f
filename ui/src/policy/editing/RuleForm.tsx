import { useEffect, useRef } from "react";

import { itemsOf, ListField } from "@/governance/parts/fields";
import { useTags } from "@/governance/parts/lists";
import { Banner } from "@/kit/Badge";
import { Input, Select, Values } from "@/kit/forms";

import { type Mask, MASKS } from "../masks";
import styles from "../policy.module.css";
import { useUsers } from "../users";
import { BLANK, readerConditions, type Rule } from "./rule";

const EFFECTS: Record<Rule["effect"], string> = { allow: "Allow", mask: "Mask", unmask: "Unmask", deny: "Deny" };

const MEANINGS: Record<Rule["effect"], string> = {
  allow: "Other rules’ masks still apply.",
  mask: "Of several masks, the strictest wins.",
  unmask: "Allows, and lifts other rules’ masks.",
  deny: "Outranks every other rule.",
};

const ruleIn = (values: Values): Rule => ({
  effect: values.text("effect") as Rule["effect"],
  mask: (values.optional("mask") as Mask | undefined) ?? BLANK.mask,
  tags: itemsOf(values, "tags"),
  exceptTags: itemsOf(values, "exceptTags"),
  roles: itemsOf(values, "roles"),
  groups: itemsOf(values, "groups"),
  regions: itemsOf(values, "regions"),
  purposes: itemsOf(values, "purposes"),
  inverted: values.text("who") === "others",
  rowFilter: values.text("rowFilter"),
  description: values.text("description"),
});

const suggestions = (names: string[]) => [...new Set(names)].map((id) => ({ id, name: null }));

function Readers() {
  const users = useUsers();
  return (
    <div className={`stack ${styles.part}`}>
      <Select
        label="For"
        name="who"
        options={{ matching: "Readers who match", others: "Everyone except readers who match" }}
        hint="A reader matches with one item of each list that you fill in."
      />
      <div className={styles.fields}>
        <ListField label="Roles" name="roles" known={suggestions(users.flatMap((it) => it.roles))} />
        <ListField label="Groups" name="groups" known={suggestions(users.flatMap((it) => it.groups))} />
        <ListField label="Regions" name="regions" known={suggestions(users.map((it) => it.region))} />
        <ListField label="Purposes" name="purposes" />
      </div>
    </div>
  );
}

/** Says when an empty list makes a rule wider than its author may think. */
export function Breadth({ rule }: { rule: Rule }) {
  const wide = [
    rule.tags.length + rule.exceptTags.length === 0 && "every column",
    readerConditions(rule).length === 0 && "every reader",
  ].filter(Boolean);
  return wide.length > 0 && <Banner tone="warn">As it stands, the rule is about {wide.join(" and ")}.</Banner>;
}

export function RuleForm({ rule, onChange }: { rule: Rule; onChange: (rule: Rule) => void }) {
  const form = useRef<HTMLFormElement>(null);
  const tags = suggestions(useTags().data?.map(({ name }) => name) ?? []);
  useEffect(() => {
    if (!form.current) return;
    const element = form.current;
    // A list gains and loses its items without any event.
    const observer = new MutationObserver(() => onChange(ruleIn(new Values(element))));
    observer.observe(element, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, [onChange]);
  return (
    <form
      ref={form}
      className="stack"
      aria-label="Rule"
      onChange={({ currentTarget }) => onChange(ruleIn(new Values(currentTarget)))}
      onSubmit={(event) => event.preventDefault()}
    >
      <div className={styles.fields}>
        <Select
          label="Effect"
          name="effect"
          options={EFFECTS}
          defaultValue={rule.effect}
          hint={MEANINGS[rule.effect]}
        />
        {rule.effect === "mask" && <Select label="Shown as" name="mask" options={MASKS} defaultValue={rule.mask} />}
      </div>
      <div className={styles.fields}>
        <ListField label="Columns with any of these tags" name="tags" known={tags} />
        <ListField label="But with none of these" name="exceptTags" known={tags} />
      </div>
      <Readers />
      <div className={`${styles.fields} ${styles.part}`}>
        <Input label="Description (optional)" name="description" />
        {rule.effect !== "deny" && (
          <Input
            label="Only rows where (optional)"
            name="rowFilter"
            className="mono"
            placeholder="country = :region"
            hint="SQL, with :user, :region, :roles or :groups."
          />
        )}
      </div>
    </form>
  );
}
