import { CalendarClock, FileText, UserX } from "lucide-react";
import { createElement } from "react";

import { Needing } from "@/session/Needing";
import { page, type Section } from "@/shell/section";

export const privacy: Section = {
  title: "Privacy",
  links: [
    { name: "Privacy requests", to: "/privacy", icon: UserX, scope: "privacy" },
    { name: "Retention", to: "/retention", icon: CalendarClock, scope: "privacy" },
    { name: "Reports", to: "/reports", icon: FileText, scope: "privacy" },
  ],
  routes: [
    {
      element: createElement(Needing, { scope: "privacy" }),
      children: [
        page("privacy", () => import("./requests/Frame"), [
          page("", () => import("./requests/Requests")),
          page("certificates", () => import("./requests/Certificates")),
          page("rules", () => import("./requests/Rules")),
        ]),
        page("privacy/requests/:id", () => import("./requests/RequestPage")),
        page("retention", () => import("./keeping/Frame"), [
          page("", () => import("./keeping/Retention")),
          page("holds", () => import("./keeping/Holds")),
          page("backups", () => import("./keeping/Backups")),
        ]),
        page("reports", () => import("./reports/Frame"), [
          page("", () => import("./reports/DataMap")),
          page("processing", () => import("./reports/Processing")),
          page("health", () => import("./reports/Health")),
          page("provenance", () => import("./reports/Provenance")),
        ]),
      ],
    },
  ],
};
