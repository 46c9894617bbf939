export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** Facts are names, codes and numbers: never a credential, a query string or incident content. */
export type Log = (
  level: LogLevel,
  event: string,
  details?: Record<string, string | number | undefined>,
) => void;

export function createLog(threshold: LogLevel, write: (line: string) => void): Log {
  return (level, event, details) => {
    if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(threshold)) return;
    write(`${JSON.stringify({ time: new Date().toISOString(), level, event, ...details })}\n`);
  };
}
