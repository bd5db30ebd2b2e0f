import { Moon, Sun } from "lucide-react";
import { Fragment, useEffect } from "react";
import { Link, NavLink, Outlet, ScrollRestoration, useLocation } from "react-router";

import { IconButton } from "@/kit/Button";
import { dismissBadNews } from "@/kit/toasts";
import { QuickSearch } from "@/search/QuickSearch";
import { Account } from "@/session/Account";
import { useCan } from "@/session/session";

import { SECTIONS } from "./sections";
import styles from "./Shell.module.css";
import { setTheme, useTheme } from "./theme";

function Navigation() {
  const can = useCan();
  return (
    <nav aria-label="Main" className={styles.links}>
      {SECTIONS.map(({ title, links }, place) => {
        const allowed = links.filter(({ scope }) => can(scope));
        return (
          <Fragment key={place}>
            {title && allowed.length > 0 && <span className={styles.heading}>{title}</span>}
            {allowed.map(({ name, to, icon: Icon }) => (
              <NavLink key={to} to={to} title={name}>
                <Icon />
                <span>{name}</span>
              </NavLink>
            ))}
          </Fragment>
        );
      })}
    </nav>
  );
}

export function Shell() {
  const { pathname } = useLocation();
  useEffect(() => dismissBadNews(), [pathname]);
  const other = useTheme() === "dark" ? "light" : "dark";
  return (
    <div className={styles.shell}>
      <header className={styles.top}>
        <a className={styles.skip} href="#content">
          Skip to the content
        </a>
        <Link to="/" className={styles.brand}>
          <img src={`${import.meta.env.BASE_URL}favicon.svg`} alt="" width={22} height={22} />
          Dyeline
        </Link>
        <QuickSearch />
        <div className={styles.account}>
          <IconButton
            icon={other === "dark" ? Moon : Sun}
            label={`Use the ${other} theme`}
            onClick={() => setTheme(other)}
          />
          <Account />
        </div>
      </header>
      <Navigation />
      <main id="content" tabIndex={-1}>
        <Outlet />
      </main>
      <ScrollRestoration getKey={(location) => location.pathname} />
    </div>
  );
}
