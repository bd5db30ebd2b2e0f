import { api } from "@/api/client";
import { Card, Facts } from "@/kit/Page";
import { Loaded } from "@/kit/states";
import { Code } from "@/kit/text";

const listed = (words: string[], mark = "") => <code>{words.map((word) => mark + word).join(" ")}</code>;

export function Language() {
  const language = api.useQuery("get", "/api/v1/policy-language");
  return (
    <Card title="What a policy can say">
      <Loaded query={language}>
        {({ schema, annotations, masks, placeholders, functions }) => (
          <div className="stack">
            <p className="muted">
              A forbid, an error, or no permit denies. Otherwise the strictest mask applies, unless a permit unmasks.
            </p>
            <Facts
              facts={{
                Annotations: listed(annotations, "@"),
                Masks: listed(masks),
                "Row filters": listed([...placeholders.map((name) => `:${name}`), ...functions]),
              }}
            />
            <Code>{schema}</Code>
          </div>
        )}
      </Loaded>
    </Card>
  );
}
