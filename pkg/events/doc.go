// Package events is the wire contract between a ConsulSource and its subscribers:
// the event types, their payloads, their order, their parts and their signature.
package events
