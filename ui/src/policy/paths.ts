// A policy may be called "history" or "new", so its name is a parameter.
export const policyPath = (name: string) => `/policies/edit?${new URLSearchParams({ name })}`;

export const historyPath = (policy: string) => `/policies/history?${new URLSearchParams({ policy })}`;
