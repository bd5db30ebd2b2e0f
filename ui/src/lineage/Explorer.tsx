import { useEffect, useMemo, useState } from "react";
import { useParams, useSearchParams } from "react-router";

import { Title } from "@/kit/Page";
import { Loaded } from "@/kit/states";

import { Canvas } from "./canvas/Canvas";
import type { Box, Scene } from "./canvas/scene";
import { startLayoutWorker } from "./canvas/useLayout";
import { type Card, cardsOf, sizeOf } from "./cards";
import { assetsOn } from "./choosing";
import styles from "./Explorer.module.css";
import { Legend } from "./Legend";
import { LineageNode, type NodeActions } from "./LineageNode";
import { linksOf } from "./links";
import { Notices } from "./Notices";
import { SidePanel } from "./SidePanel";
import { type Survey, useSurvey } from "./survey";
import { tagsOn } from "./tags";
import { Toolbar } from "./Toolbar";
import { MOST_NODES, readView, type Side, toggled, type View, withExpansion, writeView } from "./view";
import { wiresOf } from "./wiring";

const MORE_AT_A_TIME = 20;

export default function ExplorerPage() {
  const { id = "" } = useParams();
  useEffect(() => void startLayoutWorker(), []);
  return <Surveyed key={id} id={id} />;
}

function Surveyed({ id }: { id: string }) {
  const [parameters] = useSearchParams();
  const view = readView(parameters);
  const query = useSurvey(id, view);
  return (
    <Loaded query={query}>
      {(survey) => <Explorer survey={survey} view={view} isBusy={query.isPlaceholderData} />}
    </Loaded>
  );
}

// From the location itself: a node may still be drawn as it was before the last change.
const currentView = () => readView(new URLSearchParams(location.search));

function Explorer({ survey, view, isBusy }: { survey: Survey; view: View; isBusy: boolean }) {
  const [, setParameters] = useSearchParams();
  const [filters, setFilters] = useState<Record<string, string>>({});
  const [anchor, setAnchor] = useState<string>();
  const [resets, setResets] = useState(0);
  const links = useMemo(() => linksOf(survey), [survey]);
  const cards = cardsOf(survey, links, view.flipped, filters);

  function change(changes: Partial<View>) {
    const [before, after] = [writeView(currentView()), writeView({ ...currentView(), ...changes })];
    if (after.toString() !== before.toString()) setParameters(after);
  }

  function reset() {
    setParameters({});
    setResets(resets + 1);
  }

  function actionsOn({ asset: { id }, sides }: Card): NodeActions {
    function changeHere(changes: Partial<View>) {
      setAnchor(id);
      change(changes);
    }
    const ask = (side: Side, count: number) =>
      changeHere({ expansions: withExpansion(currentView().expansions, { id, side, count }) });
    return {
      choose: () => changeHere({ node: id, edge: undefined }),
      expand: (side) => ask(side, Math.min(MOST_NODES, sides[side].drawn + MORE_AT_A_TIME)),
      collapse: (side) => ask(side, 0),
      flipColumns: () => changeHere({ flipped: toggled(currentView().flipped, id) }),
      filterColumns(text) {
        setAnchor(id);
        setFilters((before) => ({ ...before, [id]: text }));
      },
      follow: ({ name, isChosen }) =>
        changeHere({ column: isChosen ? undefined : name, of: isChosen || id === survey.start ? undefined : id }),
    };
  }

  function boxOf(card: Card): Box {
    const { id } = card.asset;
    const [isStart, isDimmed] = [id === survey.start, Boolean(survey.path ?? survey.question.tag)];
    const tone = card.isLit ? "accent" : card.carrying ? "dye" : undefined;
    const content = (
      <LineageNode
        card={card}
        tone={tone ?? (isDimmed ? "faint" : undefined)}
        filter={filters[id] ?? ""}
        isStart={isStart}
        isChosen={id === view.node}
        act={actionsOn(card)}
      />
    );
    return { id, ...sizeOf(card), tone: isStart ? "accent" : tone, content };
  }

  const { path, carriers, question } = survey;
  const scene: Scene = {
    boxes: cards.map(boxOf),
    wires: wiresOf(survey, links, cards, view, (edge) => change({ edge })),
    anchor,
    frame: {
      key: [resets, path?.start.id, path?.start.column, question.tag].join(),
      ids: path ? assetsOn(path) : (carriers?.ids ?? []),
    },
  };
  const start = cards[0]?.asset;
  const shared = { cards, links, view, change };
  return (
    start && (
      <div className={styles.explorer}>
        <Title>{`Lineage of ${start.name}`}</Title>
        <Toolbar
          start={start}
          chosen={survey.today.nodes.find(({ id }) => id === view.node)}
          tags={tagsOn(survey.today.nodes)}
          {...{ view, change, reset }}
        />
        <Notices survey={survey} {...shared} />
        <div className={styles.body}>
          <Canvas
            scene={scene}
            label={`Lineage of ${start.name}`}
            chosen={view.edge?.split(",").findLast((id) => id !== view.node) ?? view.node}
            isBusy={isBusy}
            onClickAway={() => change({ node: undefined, edge: undefined })}
          />
          <SidePanel {...shared} />
        </div>
        <Legend survey={survey} links={links} />
      </div>
    )
  );
}
