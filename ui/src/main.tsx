import "./styles/index.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter } from "react-router";
import { RouterProvider } from "react-router/dom";

import { cache } from "./api/cache";
import { Loading } from "./kit/states";
import { Toasts } from "./kit/toasts";
import { SignedIn } from "./session/SignedIn";
import { Crashed, NoSuchPage } from "./shell/Mishaps";
import { page } from "./shell/section";
import { SECTIONS } from "./shell/sections";
import { Shell } from "./shell/Shell";

const states = { ErrorBoundary: Crashed, HydrateFallback: Loading };
const pages = [...SECTIONS.flatMap(({ routes }) => routes), { path: "*", Component: NoSuchPage }];
const shell = (
  <SignedIn>
    <Shell />
  </SignedIn>
);
const router = createBrowserRouter([
  { ...page("/sign-in", () => import("./session/SignIn")), ...states },
  { element: shell, ErrorBoundary: Crashed, children: [{ ...states, children: pages }] },
]);

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={cache}>
      <RouterProvider router={router} />
      <Toasts />
    </QueryClientProvider>
  </StrictMode>,
);
