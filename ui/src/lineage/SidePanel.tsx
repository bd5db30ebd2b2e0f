import { Crosshair, X } from "lucide-react";
import { lazy, type ReactNode, Suspense, useEffect, useRef } from "react";
import { Link as Anchor } from "react-router";

import { AssetLink, impactPath, KindIcon, KINDS, lineagePath } from "@/kit/assets";
import { IconButton } from "@/kit/Button";
import { capitalised, number } from "@/kit/format";
import { Facts } from "@/kit/Page";
import { Signals, Tag } from "@/kit/signals";
import { Loading } from "@/kit/states";

import type { Asset, Card } from "./cards";
import styles from "./Explorer.module.css";
import { type Link, remarksOn } from "./links";
import { momentOf, type Side, SIDES, type View } from "./view";

// Neither is needed for the first view, which should load quickly.
const EdgePanel = lazy(async () => ({ default: (await import("@/edge/EdgePanel")).EdgePanel }));
const Markdown = lazy(async () => ({ default: (await import("@/kit/Markdown")).Markdown }));

interface Props {
  cards: Card[];
  links: Link[];
  view: View;
  change: (changes: Partial<View>) => void;
}

/** The chosen edge, or else the chosen asset. */
export function SidePanel(props: Props) {
  const { cards, links, view, change } = props;
  const cardOf = (id: string | undefined) => cards.find(({ asset }) => asset.id === id);
  const [from, to] = view.edge?.split(",").map(cardOf) ?? [];
  const card = cardOf(view.node);
  if (from && to && from !== to) {
    const isNew = links.some((link) => link.key === view.edge && link.change === "added");
    return (
      <Frame key={view.edge} label="Edge" heading="Edge" onClose={() => change({ edge: undefined })}>
        <EdgePanel from={from.asset} to={to.asset} asOf={isNew ? undefined : momentOf(view.date)} />
      </Frame>
    );
  }
  return (
    card && (
      <Frame
        key={card.asset.id}
        label="Asset"
        heading={<AssetLink asset={card.asset} />}
        onClose={() => change({ node: undefined })}
      >
        <About asset={card.asset} />
        {SIDES.map((side) => (
          <Connections key={side} card={card} side={side} {...props} />
        ))}
      </Frame>
    )
  );
}

/** It takes the focus, and gives it back. Escape closes it. */
function Frame(props: { label: string; heading: ReactNode; onClose: () => void; children: ReactNode }) {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    panel.current?.focus();
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, []);
  return (
    <aside
      ref={panel}
      className={styles.panel}
      aria-label={props.label}
      tabIndex={-1}
      onKeyDown={({ key, target }) => {
        if (key === "Escape" && !(target as Element).closest("dialog")) props.onClose();
      }}
    >
      <header>
        <h2>{props.heading}</h2>
        <IconButton icon={X} label="Close the panel" onClick={props.onClose} />
      </header>
      <Suspense fallback={<Loading />}>{props.children}</Suspense>
    </aside>
  );
}

function About({ asset }: { asset: Asset }) {
  const tags = asset.tags.map((tag) => <Tag key={tag} name={tag} inherited={asset.inherited.includes(tag)} />);
  return (
    <>
      <Signals asset={asset} />
      {asset.description && (
        <div className={styles.description} tabIndex={0} role="group" aria-label="Description">
          <Suspense>
            <Markdown>{asset.description}</Markdown>
          </Suspense>
        </div>
      )}
      <Facts
        facts={{
          Kind: KINDS[asset.kind].name,
          In: asset.namespace,
          Owners: asset.owners.join(", ") || "None",
          Tags: tags.length > 0 && <span className="row tight">{tags}</span>,
        }}
      />
      <div className="row">
        <Anchor className="button" to={lineagePath(asset.id)}>
          <Crosshair />
          Start from here
        </Anchor>
        <Anchor className="button" to={impactPath(asset.id)}>
          Impact of a change
        </Anchor>
      </div>
    </>
  );
}

/** Also the keyboard's way to an edge. */
function Connections({ card, side, cards, links, change }: Props & { card: Card; side: Side }) {
  const [near, far] = side === "upstream" ? (["to", "from"] as const) : (["from", "to"] as const);
  const its = links.filter((link) => link[near] === card.asset.id);
  const { missing } = card.sides[side];
  return (
    <section className="stack tight" aria-label={capitalised(side)}>
      <h3>{capitalised(side)}</h3>
      {its.map((link) => {
        const other = cards.find(({ asset }) => asset.id === link[far])?.asset;
        return (
          other && (
            <button
              key={link.key}
              type="button"
              className={styles.connection}
              onClick={() => change({ edge: link.key })}
            >
              <KindIcon kind={other.kind} />
              <span className="clipped">{other.name}</span>
              <span className="muted small clipped">{remarksOn(link).join(", ")}</span>
            </button>
          )
        );
      })}
      {missing > 0 && <span className="muted small">{number(missing)} not drawn</span>}
      {its.length + missing === 0 && <span className="muted small">Nothing is known {side}.</span>}
    </section>
  );
}
