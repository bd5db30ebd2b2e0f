/** Each answer is kept, so that expanding one asset asks only for what is new. */

import { cache } from "@/api/cache";
import { api, ApiError } from "@/api/client";
import type { paths } from "@/api/schema";

export type GraphQuery = NonNullable<paths["/api/v1/graph"]["get"]["parameters"]["query"]>;

export const graph = (query: GraphQuery) =>
  cache.query(api.queryOptions("get", "/api/v1/graph", { params: { query } }));

export const subgraph = (ids: string[], options: { tag?: string; as_of?: string } = {}) =>
  cache.query(api.queryOptions("get", "/api/v1/subgraph", { params: { query: { id: ids.toSorted(), ...options } } }));

/** A shared address may name an asset or a column that has gone, or that this viewer may not see. */
export function ifMissing(error: unknown): ApiError {
  if (error instanceof ApiError && error.status === 404) return error;
  throw error;
}
