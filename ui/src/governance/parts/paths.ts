export const termPath = (id: string) => `/glossary/${id}`;

export const taskPath = (id: string) => `/tasks/${id}`;
