/** All that a view needs of the server. Every request has a limit, however large a hub is. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { cache } from "@/api/cache";
import { api, ApiError, type Schema } from "@/api/client";
import type { paths } from "@/api/schema";

import { assetsOn, type Choice, choose, type Step, stepsOf } from "./choosing";
import { momentOf, SIDES, type View } from "./view";

type Question = Pick<View, "expansions" | "column" | "of" | "indirect" | "tag" | "date">;
type GraphQuery = NonNullable<paths["/api/v1/graph"]["get"]["parameters"]["query"]>;

export interface Survey extends Choice {
  question: Question;
  start: string;
  today: Schema<"Subgraph">;
  /** The same assets on the chosen date. */
  past?: Schema<"Subgraph">;
  path?: Schema<"Graph">;
  pathError?: ApiError;
  passedHidden: boolean;
  /** Whether the first two hops hold more than was asked for. */
  isCut: boolean;
}

const FIRST_ON_EACH_SIDE = 30;
const MOST_COLUMNS_ON_A_PATH = 400;

const graph = (query: GraphQuery) => cache.fetchQuery(api.queryOptions("get", "/api/v1/graph", { params: { query } }));

const subgraph = (query: { id: string[]; tag?: string; as_of?: string }) =>
  cache.fetchQuery(api.queryOptions("get", "/api/v1/subgraph", { params: { query } }));

/** A shared address may name an asset or a column that has gone, or that this viewer may not see. */
function ifMissing(error: unknown): ApiError {
  if (error instanceof ApiError && error.status === 404) return error;
  throw error;
}

async function walk(query: GraphQuery & { direction: Step["side"] }) {
  const found = await graph(query);
  return { ...found, steps: stepsOf(found, query.direction) };
}

async function surveyOf(id: string, question: Question): Promise<Survey> {
  const { expansions, column, of = id, indirect, tag } = question;
  const as_of = momentOf(question.date);
  const times = as_of ? [{ as_of }, {}] : [{}];
  const [first, further, path] = await Promise.all([
    Promise.all(
      times.flatMap((time) =>
        SIDES.map((direction) => walk({ id, direction, depth: 2, limit: FIRST_ON_EACH_SIDE, ...time })),
      ),
    ),
    Promise.all(
      expansions
        .filter(({ count }) => count > 0)
        .flatMap((it) =>
          times.map((time) => walk({ id: it.id, direction: it.side, depth: 1, limit: it.count, ...time })),
        )
        .map((request) => request.catch(ifMissing)),
    ),
    column
      ? graph({ id: of, column, depth: 0, limit: MOST_COLUMNS_ON_A_PATH, direct: !indirect, as_of }).catch(ifMissing)
      : undefined,
  ]);
  const walks = [...first, ...further.flatMap((it) => (it instanceof ApiError ? [] : [it]))];
  const traced = path instanceof ApiError ? { pathError: path } : { path };
  // The id of an asset that was merged into another leads to that other.
  const start = first[0]?.start.id ?? id;
  const choice = choose(
    start,
    walks.flatMap(({ steps }) => steps),
    expansions,
    assetsOn(traced.path),
  );
  const ids = choice.ids.toSorted();
  const [today, past] = await Promise.all([
    subgraph({ id: ids, tag }),
    as_of ? subgraph({ id: ids, as_of }) : undefined,
  ]);
  const passedHidden = walks.some(({ hidden }) => hidden) || Boolean(traced.path?.hidden);
  return { ...choice, ...traced, question, start, today, past, passedHidden, isCut: first.some((it) => it.truncated) };
}

/** The last survey stays until the next has come. */
export function useSurvey(id: string, { expansions, column, of, indirect, tag, date }: View) {
  const question = { expansions, column, of, indirect, tag, date };
  return useQuery({
    queryKey: ["lineage", id, question],
    queryFn: () => surveyOf(id, question),
    placeholderData: keepPreviousData,
    structuralSharing: false,
    refetchOnWindowFocus: false,
  });
}
