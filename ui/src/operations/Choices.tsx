import { Button } from "@/kit/Button";

/** A row of buttons, of which one is pressed. `options` gives the text for each value. */
export function Choices<Value extends string>(props: {
  label: string;
  options: [Value, string][];
  value: Value;
  onChoose: (value: Value) => void;
}) {
  return (
    <div className="row tight" role="group" aria-label={props.label}>
      {props.options.map(([value, text]) => (
        <Button key={value} aria-pressed={value === props.value} onClick={() => props.onChoose(value)}>
          {text}
        </Button>
      ))}
    </div>
  );
}
