/** An alert as Alertmanager delivers it. `from` and `to` are in milliseconds; with `to`, it has cleared. */
export const delivered = (name, from, to, labels = {}) => ({
  status: to ? "resolved" : "firing",
  labels: { alertname: name, severity: "warning", ...labels },
  annotations: { summary: `${name} is wrong` },
  startsAt: new Date(from).toISOString(),
  endsAt: to ? new Date(to).toISOString() : "0001-01-01T00:00:00Z",
  fingerprint: "c0ffee",
});

export const postAlerts = (origin, token, alerts) =>
  fetch(`${origin}/alerts`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ version: "4", alerts }),
  });
