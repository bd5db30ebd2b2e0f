import { Input, type Values } from "@/kit/forms";

/** The person is only ever sent in a request's body, and never stands in the address. */
export function PersonFields({ required }: { required?: boolean }) {
  return (
    <div className="halves">
      <Input name="person" label="Identifier" placeholder="Such as an e-mail address" required={required} />
      <Input name="kind" label="Its kind" defaultValue="email" required={required} />
    </div>
  );
}

export const personIn = (values: Values) =>
  values.text("person") ? [{ kind: values.text("kind"), value: values.text("person") }] : [];
