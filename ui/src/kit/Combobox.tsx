import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from "react";

export interface Choice {
  key: string;
  content: ReactNode;
  choose: () => void;
}

type Props = Omit<ComponentProps<"input">, "onChange"> & {
  value: string;
  onChange: (text: string) => void;
  choices: Choice[];
  /** Whether Enter takes the first choice when none was moved to. Otherwise it submits the form. */
  takesFirst?: boolean;
};

/** A text field with suggestions, as the ARIA combobox pattern has it. */
export function Combobox({ choices, takesFirst, onChange, ...input }: Props) {
  const list = useId();
  const [isOpen, setOpen] = useState(false);
  const [moved, setMoved] = useState<string>();
  const shown = isOpen ? choices : [];
  const index = Math.max(
    shown.findIndex(({ key }) => key === moved),
    takesFirst ? 0 : -1,
  );

  function choose(choice: Choice) {
    setOpen(false);
    setMoved(undefined);
    choice.choose();
  }

  function onKeyDown(event: KeyboardEvent) {
    const active = shown[index];
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const next = event.key === "ArrowDown" ? (index + 1) % choices.length : Math.max(index, 0) - 1;
      setOpen(true);
      setMoved(choices.at(next)?.key);
    } else if (event.key === "Enter" && active) choose(active);
    else if (event.key === "Escape" && shown.length > 0) setOpen(false);
    else {
      if (event.key === "Enter") setOpen(false);
      return;
    }
    event.preventDefault();
  }

  return (
    <div className="combobox">
      <input
        role="combobox"
        autoComplete="off"
        spellCheck={false}
        aria-autocomplete="list"
        aria-expanded={shown.length > 0}
        aria-controls={list}
        aria-activedescendant={shown[index] && `${list}-${index}`}
        onChange={(event) => {
          setOpen(true);
          setMoved(undefined);
          onChange(event.target.value);
        }}
        onClick={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
        {...input}
      />
      <ul id={list} role="listbox" aria-label="Suggestions" hidden={shown.length === 0}>
        {shown.map((choice, place) => (
          <li
            key={choice.key}
            id={`${list}-${place}`}
            role="option"
            aria-selected={place === index}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => choose(choice)}
          >
            {choice.content}
          </li>
        ))}
      </ul>
    </div>
  );
}
