import { X } from "lucide-react";
import { useState } from "react";

import { IconButton } from "@/kit/Button";
import { Combobox } from "@/kit/Combobox";
import { Field, type Values } from "@/kit/forms";

import { matches } from "./filters";
import { useOwners } from "./lists";
import styles from "./parts.module.css";

interface Suggestion {
  id: string;
  name: string | null;
}

function choicesOf(known: Suggestion[], text: string, choose: (id: string) => void) {
  return known
    .filter(({ id, name }) => text && id !== text && matches(text, id, name))
    .slice(0, 5)
    .map(({ id, name }) => ({
      key: id,
      choose: () => choose(id),
      content: (
        <>
          <span className="clipped">{id}</span>
          <span className="muted small clipped">{name}</span>
        </>
      ),
    }));
}

/** Any text will do; the people and teams that are known are suggested. */
export function OwnerField({ label, name, initial }: { label: string; name: string; initial?: string | null }) {
  const [text, setText] = useState(initial ?? "");
  const choices = choicesOf(useOwners().data ?? [], text, setText);
  return (
    <Field label={label}>
      {(ids) => (
        <Combobox
          {...ids}
          name={name}
          placeholder="A person or a team"
          value={text}
          {...{ choices }}
          onChange={setText}
        />
      )}
    </Field>
  );
}

interface ListProps {
  label: string;
  name: string;
  initial?: string[];
}

/** Read it with `itemsOf`. What has been typed but not yet added counts too. */
export function ListField({ label, name, initial = [], known = [] }: ListProps & { known?: Suggestion[] }) {
  const [items, setItems] = useState(initial);
  const [text, setText] = useState("");
  function add(item: string) {
    setItems([...new Set([...items, item.trim()])]);
    setText("");
  }
  return (
    <Field label={label}>
      {(ids) => (
        <>
          {items.length > 0 && (
            <div className="row tight">
              {items.map((item) => (
                <span key={item} className={styles.chip}>
                  <span className="clipped">{item}</span>
                  <input type="hidden" name={name} value={item} />
                  <IconButton
                    icon={X}
                    label={`Remove ${item}`}
                    onClick={() => setItems(items.filter((it) => it !== item))}
                  />
                </span>
              ))}
            </div>
          )}
          <div
            onKeyDown={(event) => {
              if (event.key !== "Enter" || event.defaultPrevented || event.nativeEvent.isComposing || !text.trim())
                return;
              event.preventDefault();
              add(text);
            }}
          >
            <Combobox
              {...ids}
              name={name}
              placeholder="Type one, then press Enter"
              value={text}
              choices={choicesOf(known, text, add)}
              onChange={setText}
            />
          </div>
        </>
      )}
    </Field>
  );
}

export function OwnersField(props: ListProps) {
  return <ListField {...props} known={useOwners().data} />;
}

export const itemsOf = (values: Values, name: string) =>
  values
    .all(name)
    .map((item) => item.trim())
    .filter(Boolean);
