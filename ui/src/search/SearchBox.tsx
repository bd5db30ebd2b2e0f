import { Search } from "lucide-react";
import { type ComponentProps, useState } from "react";

import { type Choice, Combobox } from "@/kit/Combobox";

import styles from "./SearchBox.module.css";
import { useSuggestions } from "./suggestions";

type Props = Pick<ComponentProps<typeof Combobox>, "aria-label" | "placeholder" | "takesFirst"> & {
  query?: string;
  onSearch: (query: string) => void;
  /** Choices that come before the suggestions. */
  leading?: (text: string) => Choice[];
};

export function SearchBox({ query = "", onSearch, leading, ...rest }: Props) {
  const [input, setInput] = useState<HTMLInputElement | null>(null);
  const [typed, setTyped] = useState({ text: query, over: query });
  if (typed.over !== query) setTyped({ text: query, over: query });
  const type = (text: string) => setTyped({ text, over: query });
  const suggestions = useSuggestions(typed.text, (text) => {
    type(text);
    // A choice closes the list, but a completion leads to more.
    input?.click();
  });
  return (
    <form
      role="search"
      className={styles.box}
      onSubmit={(event) => {
        event.preventDefault();
        onSearch(typed.text.trim());
      }}
    >
      <Search />
      <Combobox
        {...rest}
        ref={setInput}
        enterKeyHint="search"
        maxLength={2000}
        value={typed.text}
        onChange={type}
        choices={[...(leading?.(typed.text.trim()) ?? []), ...suggestions]}
      />
    </form>
  );
}
