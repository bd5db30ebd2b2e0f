import { useState } from "react";
import { useNavigate } from "react-router";

import { ApiError, http, rawBody } from "@/api/client";

import { SAVED } from "./Leaving";
import { Review } from "./Review";

/** A text of null removes the policy. `version` is the one that the change rests on, and 0 for a new policy. */
export function Change(props: { name: string; text: string | null; version: number; onClose: () => void }) {
  const { name, text, onClose } = props;
  const navigate = useNavigate();
  const [version, setVersion] = useState(props.version);
  async function apply(note: string) {
    const params = { path: { name }, query: { version, note } };
    try {
      if (text === null) await http.DELETE("/api/v1/policies/{name}", { params });
      else await http.PUT("/api/v1/policies/{name}", { params, ...rawBody(text, "text/plain") });
    } catch (error) {
      if (!(error instanceof ApiError) || typeof error.problem.version !== "number") throw error;
      if (version === 0) throw new ApiError(error.status, error.message, { hint: "give yours another name" });
      setVersion(error.problem.version);
      throw new ApiError(error.status, error.message, { hint: "confirm again to overrule their change" });
    }
    await navigate("/policies", { state: SAVED });
  }
  const action = text === null ? "Remove" : "Save";
  return (
    <Review
      {...{ action, apply, onClose }}
      title={`${action} ${name}?`}
      done={text === null ? "The policy is removed" : "The policy is in force"}
      danger={text === null}
      dryRun={() => http.POST("/api/v1/policy-versions", { body: { policies: { [name]: text }, dry_run: true } })}
    />
  );
}
