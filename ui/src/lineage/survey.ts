/** All that a view needs of the server. Every request has a limit, however large a hub is. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { ApiError, type Schema } from "@/api/client";

import { assetsOn, type Choice, choose, stepsOf, trimmed } from "./choosing";
import { graph, type GraphQuery, ifMissing, subgraph } from "./requests";
import { carryingOf } from "./tags";
import { momentOf, MOST_NODES, type Side, SIDES, type View } from "./view";

type Question = Pick<View, "expansions" | "column" | "of" | "indirect" | "tag" | "date">;

export interface Survey extends Choice {
  question: Question;
  start: string;
  today: Schema<"Subgraph">;
  /** The same assets on the chosen date. */
  past?: Schema<"Subgraph">;
  path?: Schema<"Graph">;
  pathError?: ApiError;
  /** The assets from which the tag comes to the start, and those that it goes on to. */
  carriers?: { ids: string[]; isCut: boolean };
  passedHidden: boolean;
  /** Whether the first two hops hold more than is drawn. */
  isCut: boolean;
}

const MOST = { inTwoHops: 80, columnsOnAPath: 400, taggedColumns: 8 };

async function walk(query: GraphQuery & { direction: Side }) {
  const found = await graph(query);
  return { ...found, steps: stepsOf(found, query.direction) };
}

/** At each time that is shown: the chosen date if there is one, and today. */
const timesOf = ({ date }: Question) => (date ? [{ as_of: momentOf(date) }, {}] : [{}]);

function firstHops(id: string, question: Question) {
  const queries = timesOf(question).flatMap((time) => SIDES.map((direction) => ({ id, direction, ...time })));
  return Promise.all(queries.map((query) => walk({ ...query, depth: 2, limit: MOST.inTwoHops })));
}

async function furtherHops(question: Question) {
  const queries = question.expansions.flatMap(({ id, side, count }) =>
    count > 0 ? timesOf(question).map((time) => ({ id, direction: side, limit: count, ...time })) : [],
  );
  const walks = await Promise.all(queries.map((query) => walk({ ...query, depth: 1 }).catch(ifMissing)));
  return walks.flatMap((it) => (it instanceof ApiError ? [] : [it]));
}

async function pathOf(id: string, { column, of = id, indirect, date }: Question) {
  if (!column) return {};
  const query = { id: of, column, depth: 0, limit: MOST.columnsOnAPath, direct: !indirect, as_of: momentOf(date) };
  const path = await graph(query).catch(ifMissing);
  return path instanceof ApiError ? { pathError: path } : { path };
}

/** Walks from each part of the asset that has the tag, and keeps the assets that the tag really passes between. */
async function carriersOf(id: string, { tag }: Question) {
  const asset = tag ? (await subgraph([id])).nodes[0] : undefined;
  if (!asset) return undefined;
  const parts = [{ ...asset, name: undefined }, ...asset.columns].filter((part) => carryingOf([part], tag));
  const query = { id, view: "ever", direct: true, depth: 0, limit: MOST_NODES } as const;
  const walks = await Promise.all(
    parts.slice(0, MOST.taggedColumns).map(({ name }) => graph({ ...query, column: name })),
  );
  const nearestFirst = walks.flatMap(({ nodes }) => nodes).sort((a, b) => Math.abs(a.depth) - Math.abs(b.depth));
  const reached = [...new Set([id, ...nearestFirst.map((node) => node.id)])];
  const { flows } = await subgraph(reached.slice(0, MOST_NODES), { tag });
  return {
    ids: reached.filter((it) => flows.some(({ from, to }) => it === from || it === to)),
    isCut: parts.length > walks.length || reached.length > MOST_NODES || walks.some((it) => it.truncated),
  };
}

async function surveyOf(id: string, question: Question): Promise<Survey> {
  const [first, further, traced, carriers] = await Promise.all([
    firstHops(id, question),
    furtherHops(question),
    pathOf(id, question),
    carriersOf(id, question),
  ]);
  // The id of an asset that was merged into another leads to that other.
  const start = first[0]?.start.id ?? id;
  const firstSteps = first.flatMap(({ steps }) => trimmed(steps));
  const steps = [...firstSteps, ...further.flatMap((it) => it.steps)];
  const choice = choose(start, steps, question.expansions, [...assetsOn(traced.path), ...(carriers?.ids ?? [])]);
  const [today, past] = await Promise.all([
    subgraph(choice.ids, { tag: question.tag }),
    question.date ? subgraph(choice.ids, { as_of: momentOf(question.date) }) : undefined,
  ]);
  const offered = new Set(steps.flatMap(({ found }) => found));
  return {
    ...choice,
    ...traced,
    question,
    start,
    today,
    past,
    carriers,
    passedHidden: [...first, ...further, traced.path].some((it) => it?.hidden),
    isCut: first.some(({ truncated, nodes }) => truncated || nodes.some((node) => !offered.has(node.id))),
  };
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
