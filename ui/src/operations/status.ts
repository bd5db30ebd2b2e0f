import { api } from "@/api/client";

/** The counts of events, kept up to date while the page is open. */
export const useStatus = (everyMilliseconds = 5000) =>
  api.useQuery("get", "/api/v1/status", {}, { refetchInterval: everyMilliseconds });
