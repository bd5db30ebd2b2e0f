import type { ReactNode } from "react";
import { NavLink } from "react-router";

export function Title({ children }: { children: string }) {
  return <title>{`${children} · Dyeline`}</title>;
}

export function Page(props: { title: string; about?: ReactNode; actions?: ReactNode; children: ReactNode }) {
  return (
    <div className="page">
      <Title>{props.title}</Title>
      <header className="page-head">
        <div>
          <h1>{props.title}</h1>
          {props.about && <p className="muted">{props.about}</p>}
        </div>
        {props.actions && <div className="row">{props.actions}</div>}
      </header>
      {props.children}
    </div>
  );
}

/** A table or an empty state inside one reaches its edges. */
export function Card(props: { title?: ReactNode; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="card">
      {props.title && (
        <header>
          <h2>{props.title}</h2>
          {props.actions && <div className="row">{props.actions}</div>}
        </header>
      )}
      {props.children}
    </section>
  );
}

/** Each tab is a page with an address of its own. */
export function Tabs({ label, tabs }: { label: string; tabs: { to: string; name: string; count?: number }[] }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ to, name, count }) => (
        <NavLink key={to} to={to} end>
          {name}
          {count !== undefined && <span className="muted">{count}</span>}
        </NavLink>
      ))}
    </nav>
  );
}

/** Names and their values. One without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          (value || value === 0) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Figure(props: { name: string; tone?: "good" | "warn" | "bad"; note?: ReactNode; children: ReactNode }) {
  return (
    <div className="card figure">
      <span className="muted">{props.name}</span>
      <strong data-tone={props.tone}>{props.children}</strong>
      {props.note && <span className="muted small">{props.note}</span>}
    </div>
  );
}
