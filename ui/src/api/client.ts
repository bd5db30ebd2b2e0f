/** The public API, typed from its own description. */

import { hashKey, type QueryKey } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";

import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];

/** A problem document, or status 0 if no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly problem: { hint?: string; field?: string } & Record<string, unknown> = {},
  ) {
    super(message);
  }
}

let csrfToken = "";

export function setCsrfToken(token: string | null) {
  csrfToken = token ?? "";
}

async function send(request: Request): Promise<Response> {
  if (request.method !== "GET") request.headers.set("X-CSRF-Token", csrfToken);
  const response = await fetch(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : new ApiError(0, "the server cannot be reached");
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new ApiError(response.status, problem.detail ?? `the server answered ${response.status}`, problem);
}

/** For calls outside a component. Anything but success throws an `ApiError`. */
export const http = createFetchClient<paths, "application/json">({ fetch: send });

/** `api.useQuery`, `api.useInfiniteQuery` and `api.useMutation`. A mutation refreshes every query on the page. */
export const api = createQueryClient(http);

/** The options of `api.useInfiniteQuery` for any of our lists. */
export const paged = {
  initialPageParam: null,
  getNextPageParam: (page: { next: string | null }) => page.next,
  // A plain query of the same route and parameters keeps its data in another shape.
  queryKeyHashFn: (key: QueryKey) => `pages ${hashKey(key)}`,
};

/** The options for a body that is sent as it is: a file, or plain text. */
export function rawBody(body: Blob | string, type = "application/octet-stream") {
  return { body: body as string, bodySerializer: () => body, headers: { "Content-Type": type } };
}
