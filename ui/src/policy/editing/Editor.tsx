import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useId, useRef } from "react";

import { http, rawBody } from "@/api/client";
import { useSettled } from "@/kit/address";
import { Badge } from "@/kit/Badge";
import { describe } from "@/kit/errors";
import { sentence } from "@/kit/format";

import styles from "./Editor.module.css";
import { piecesOf, type Problem, spanOf } from "./pieces";

/** What the server has against the text. While typing goes on, `isCurrent` is false and the last answer stays. */
export function useValidation(text: string) {
  const settled = useSettled(text, 300);
  const { data, error } = useQuery({
    queryKey: ["policy validation", settled],
    gcTime: 0,
    placeholderData: keepPreviousData,
    async queryFn({ signal }) {
      const answer = await http.POST("/api/v1/policy-validation", { ...rawBody(settled, "text/plain"), signal });
      return { text: settled, problems: answer.data?.problems ?? [] };
    },
  });
  return { problems: data?.problems ?? [], isCurrent: data?.text === text, error };
}

function Coloured({ text, problems }: { text: string; problems: Problem[] }) {
  return (
    <pre aria-hidden>
      {piecesOf(text, problems).map((pieces, line) => (
        <span key={line} className={styles.line}>
          {pieces.map(({ text, kind, isWrong }, place) => (
            <span key={place} data-kind={kind}>
              {isWrong ? <mark>{text}</mark> : text}
            </span>
          ))}
        </span>
      ))}
    </pre>
  );
}

interface Props {
  text: string;
  validation: ReturnType<typeof useValidation>;
  /** Without it, the text can only be read. */
  onChange?: (text: string) => void;
}

export function Editor({ text, validation: { problems, isCurrent, error }, onChange }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  const verdict = useId();
  function select(problem: Problem) {
    field.current?.focus({ preventScroll: true });
    field.current?.setSelectionRange(...spanOf(text, problem));
    field.current?.previousElementSibling?.children[problem.line - 1]?.scrollIntoView({ block: "center" });
  }
  return (
    <div>
      <div className={styles.editor}>
        <Coloured text={text} problems={isCurrent ? problems : []} />
        <textarea
          ref={field}
          aria-label="Cedar"
          aria-describedby={verdict}
          aria-invalid={problems.length > 0}
          autoCapitalize="off"
          spellCheck={false}
          readOnly={!onChange}
          value={text}
          onChange={({ target }) => onChange?.(target.value)}
        />
      </div>
      <div id={verdict} className={styles.verdict} aria-live="polite">
        {problems.map((problem, place) => (
          <button key={place} type="button" className={styles.problem} onClick={() => select(problem)}>
            <strong>Line {problem.line}:</strong> {sentence(problem.message)}
          </button>
        ))}
        {error ? (
          <span>It could not be checked. {describe(error)}</span>
        ) : (
          problems.length === 0 && (
            <Badge tone={isCurrent ? "good" : "neutral"} icon={isCurrent ? CircleCheck : undefined}>
              {isCurrent ? "Valid" : "Checking…"}
            </Badge>
          )
        )}
      </div>
    </div>
  );
}
