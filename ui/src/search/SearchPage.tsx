import { keepPreviousData } from "@tanstack/react-query";
import { SearchX, X } from "lucide-react";

import { api, ApiError, paged, type Schema } from "@/api/client";
import { useAddress } from "@/kit/address";
import { Banner } from "@/kit/Badge";
import { Button } from "@/kit/Button";
import { count } from "@/kit/format";
import { Card, Page } from "@/kit/Page";
import { Empty, Loaded, LoadedList } from "@/kit/states";
import { FirstPipeline } from "@/operations/FirstPipeline";
import { useCan } from "@/session/session";

import { Attention } from "./Attention";
import { Facets } from "./Facets";
import { Result } from "./Result";
import styles from "./search.module.css";
import { SearchBox } from "./SearchBox";
import { filtersIn, toggled, without, written } from "./syntax";
import { SyntaxHelp } from "./SyntaxHelp";

const LENIENCIES = {
  "as typed": undefined,
  typos: "Nothing matches as typed. These match if a typo is allowed for.",
  "any word": "Nothing matches all of the words. These match some of them.",
};

export default function SearchPage() {
  if (useCan()("read")) return <Search />;
  return (
    <Page title="Search">
      <Empty title="This sign-in may not read the catalog">Ask an administrator for the read scope.</Empty>
    </Page>
  );
}

function useResults(q: string) {
  return api.useInfiniteQuery(
    "get",
    "/api/v1/search",
    { params: { query: { q } } },
    {
      ...paged,
      placeholderData: keepPreviousData,
      // The index is being built.
      refetchInterval: ({ state: { error } }) => (error instanceof ApiError && error.status === 503 ? 2000 : false),
    },
  );
}

function Search() {
  const [parameter, change] = useAddress();
  const query = parameter("q")?.trim() ?? "";
  const search = (q: string) => change({ q });
  const results = useResults(query);
  const first = results.data?.pages[0];
  if (!query && first?.total === 0 && !results.isPlaceholderData) {
    return (
      <Page title="Welcome to Dyeline">
        <FirstPipeline />
      </Page>
    );
  }
  return (
    <Page title="Search" actions={<SyntaxHelp />}>
      <SearchBox
        aria-label="Search the catalog"
        placeholder="Tables, columns, dashboards… or a filter such as tag:pii"
        query={query}
        onSearch={search}
      />
      {!query && first && <Attention />}
      <Loaded query={{ ...results, data: first }}>
        {(found) => (
          <div className={styles.columns}>
            <div className="stack" aria-busy={results.isPlaceholderData}>
              {LENIENCIES[found.matched] && <Banner tone="accent">{LENIENCIES[found.matched]}</Banner>}
              <Card title={<Heading query={query} found={found} />} actions={<Chips query={query} onChange={search} />}>
                <LoadedList query={results} empty={<NothingFound query={query} onChange={search} />}>
                  {(hits) => (
                    <ol className={styles.results} aria-label="Results">
                      {[...new Map(hits.map((hit) => [hit.id, hit])).values()].map((hit) => (
                        <Result key={hit.id} hit={hit} />
                      ))}
                    </ol>
                  )}
                </LoadedList>
              </Card>
            </div>
            <Facets facets={found.facets} query={query} onChange={search} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Heading({ query, found }: { query: string; found: Schema<"SearchResults"> }) {
  return (
    <span className={styles.heading} aria-live="polite">
      {query ? count(found.total, "result") : `${count(found.total, "asset")}, the most important first`}
    </span>
  );
}

interface Editable {
  query: string;
  onChange: (query: string) => void;
}

function Chips({ query, onChange }: Editable) {
  return filtersIn(query).map((filter, place) => (
    <button
      key={place}
      type="button"
      className={styles.chip}
      aria-label={`Remove ${written(filter)}`}
      onClick={() => onChange(toggled(query, filter))}
    >
      <span className="clipped">{written(filter)}</span>
      <X />
    </button>
  ));
}

function NothingFound({ query, onChange }: Editable) {
  const words = without(query, () => true);
  const action = words !== query && <Button onClick={() => onChange(words)}>Remove the filters</Button>;
  return (
    <Empty icon={SearchX} title="Nothing matches" action={action}>
      Try another word, or the name of a column. Assets that you may not see are not listed.
    </Empty>
  );
}
