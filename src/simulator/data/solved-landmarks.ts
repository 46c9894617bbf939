import type { Profile } from "../profiles.ts";
import { DAY, HOUR, MINUTE } from "../time.ts";
import { CALLER, DEFAULT_USER } from "./company.ts";
import type { Story } from "./story.ts";

const STACK_TRACE = [
  "java.sql.SQLException: Listener refused the connection with the following error:",
  "ORA-12516, TNS:listener could not find available handler with matching protocol stack",
  "\tat oracle.jdbc.driver.T4CConnection.logon(T4CConnection.java:489)",
  "\tat com.example.orders.db.ConnectionPool.borrow(ConnectionPool.java:112)",
  "\tat com.example.orders.CheckoutService.submit(CheckoutService.java:58)",
].join("\n");

export function solvedLandmarks({ usualCloseCodes: [code = ""] }: Profile) {
  return {
    resolvedP1: {
      age: 28 * HOUR,
      priority: 1,
      caller: "elena.petrova",
      group: "applications",
      assignee: "grace.okafor",
      item: "orders-app-03",
      title: ["Customer tracking page returns errors", "Página de rastreamento retorna erro"],
      description: ["Every tracking link gives a 502 page.", "Todos os links de rastreamento dão erro 502."],
      notes: [
        [
          28 * HOUR - 8 * MINUTE,
          "work_notes",
          "grace.okafor",
          [
            "The service ran out of memory after the release.",
            "O serviço ficou sem memória após a implantação.",
          ],
        ],
      ],
      resolution: { age: 26 * HOUR, code, notes: ["Rolled the release back.", "Implantação revertida."] },
      fields: { category: "software" },
    },
    closed: {
      age: 20 * DAY,
      priority: 4,
      caller: CALLER,
      group: "serviceDesk",
      assignee: DEFAULT_USER,
      title: ["Laptop battery drains in an hour", "Bateria do notebook acaba em uma hora"],
      description: ["It no longer lasts through a meeting.", "Não dura mais nem uma reunião."],
      notes: [
        [
          20 * DAY - HOUR,
          "comments",
          DEFAULT_USER,
          ["A new battery is on order.", "Uma bateria nova foi pedida."],
        ],
      ],
      resolution: { age: 18 * DAY, code, notes: ["Replaced the battery.", "Bateria substituída."] },
      fields: { category: "hardware" },
    },
    pastFix: {
      age: 34 * DAY,
      priority: 2,
      caller: "bruno.teixeira",
      group: "database",
      assignee: "ingrid.olsen",
      item: "orders-db-01",
      title: ["Checkout fails at peak times", "Fechamento de pedidos falha no horário de pico"],
      description: [
        `About one order in five fails. From the log on orders-app-03.example.com:\n\n${STACK_TRACE}`,
        `Cerca de um pedido em cada cinco falha. Do log em orders-app-03.example.com:\n\n${STACK_TRACE}`,
      ],
      notes: [
        [
          34 * DAY - 30 * MINUTE,
          "work_notes",
          "ingrid.olsen",
          ["The database is at its limit of 300 processes.", "O banco está no limite de 300 processos."],
        ],
      ],
      resolution: {
        age: 34 * DAY - 5 * HOUR,
        code,
        notes: [
          "Raised the PROCESSES parameter from 300 to 600 and capped each application pool at 80 connections.",
          "Parâmetro PROCESSES elevado de 300 para 600 e cada pool da aplicação limitado a 80 conexões.",
        ],
      },
      fields: { category: "database", subcategory: "oracle" },
    },
  } satisfies Record<string, Story>;
}
