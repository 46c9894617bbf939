/** A request that the instance turns down, in the terms of its error envelope. */
export class Refusal extends Error {
  readonly status: number;
  readonly summary: string;
  readonly detail: string | null;

  constructor(status: number, summary: string, detail: string | null = null) {
    super(detail ? `${summary}: ${detail}` : summary);
    this.status = status;
    this.summary = summary;
    this.detail = detail;
  }
}

export function operationFailed(detail: string): Refusal {
  return new Refusal(403, "Operation Failed", detail);
}

export function writeDenied(operation: "Insert" | "Update" | "Delete"): Refusal {
  return operationFailed(`ACL Exception ${operation} Failed due to security constraints`);
}

export function recordNotFound(): Refusal {
  return new Refusal(404, "No Record found", "Record doesn't exist or ACL restricts the record retrieval");
}

export function queryDenied(): Refusal {
  return new Refusal(
    403,
    "Insufficient rights to query records",
    "Field(s) present in the query do not have permission to be read",
  );
}

export function apiDenied(): Refusal {
  return new Refusal(403, "User Not Authorized", "Failed API level ACL Validation");
}

export function noSuchResource(): Refusal {
  return new Refusal(400, "Requested URI does not represent any resource");
}
