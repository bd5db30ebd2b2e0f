import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { http } from "@/api/client";
import { Combobox } from "@/kit/Combobox";
import { Field } from "@/kit/forms";

import { everyPage } from "../lists";

type Suggestion = [value: string, note: string | null];

const SOURCES = {
  async tags() {
    const tags = await everyPage((query) => http.GET("/api/v1/tags", { params: { query } }));
    return tags.map((it): Suggestion => [it.name, it.description]);
  },
  async terms() {
    const terms = await everyPage((query) => http.GET("/api/v1/glossary", { params: { query } }));
    return terms.map((it): Suggestion => [it.name, [...it.synonyms, it.definition].filter(Boolean).join(" · ")]);
  },
  async owners() {
    const owners = await everyPage((query) => http.GET("/api/v1/owners", { params: { query } }));
    return owners.map((it): Suggestion => [it.id, it.name]);
  },
  async domains() {
    const domains = await everyPage((query) => http.GET("/api/v1/domains", { params: { query } }));
    return domains.map((it): Suggestion => [it.name, it.description]);
  },
};

/** Those whose value holds the text come before those whose note does. */
function matching(suggestions: Suggestion[], text: string): Suggestion[] {
  const holds = (words: string | null) => words?.toLowerCase().includes(text.trim().toLowerCase());
  return [
    ...suggestions.filter(([value]) => holds(value)),
    ...suggestions.filter(([value, note]) => !holds(value) && holds(note)),
  ];
}

/** A text field that suggests what the catalog already knows. With `onPick`, a choice is handed over and it empties. */
export function Suggesting(props: {
  from: keyof typeof SOURCES;
  label: string;
  name: string;
  hint?: string;
  initial?: string | null;
  required?: boolean;
  except?: string[];
  onPick?: (value: string) => void;
}) {
  const [text, setText] = useState(props.initial ?? "");
  const { data = [] } = useQuery({ queryKey: ["suggestions", props.from], queryFn: () => SOURCES[props.from]() });
  const offered = matching(data, text).filter(([value]) => !props.except?.includes(value));
  const choices = offered.slice(0, 7).map(([value, note]) => ({
    key: value,
    content: (
      <>
        <span className="clipped">{value}</span>
        <span className="muted small clipped">{note}</span>
      </>
    ),
    choose() {
      setText(props.onPick ? "" : value);
      props.onPick?.(value);
    },
  }));
  return (
    <Field label={props.label} hint={props.hint}>
      {(ids) => (
        <Combobox
          {...ids}
          name={props.name}
          required={props.required}
          value={text}
          choices={choices}
          onChange={setText}
        />
      )}
    </Field>
  );
}
