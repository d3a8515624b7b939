package otlp

import (
	"bytes"
	"compress/gzip"
	"errors"
	"maps"
	"slices"
	"strings"

	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	resourcepb "go.opentelemetry.io/proto/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/wasmactor/wasmactor/host/internal/rules/trace"
)

// encode uses TracesData, which has the bytes of an export request. The request's own package, like the SDK's exporter, would link all of gRPC.
func (c *collector) encode(batch []*trace.Span) ([]byte, error) {
	spans := make([]*tracepb.Span, len(batch))
	for i, s := range batch {
		spans[i] = spanOf(s)
	}
	body, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{{
		Resource: c.resource, ScopeSpans: []*tracepb.ScopeSpans{{Scope: &commonpb.InstrumentationScope{Name: "wasmactor"}, Spans: spans}},
	}}})
	if err != nil || !c.gzip {
		return body, err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(body)
	err = errors.Join(err, w.Close())
	return packed.Bytes(), err
}

func spanOf(s *trace.Span) *tracepb.Span {
	out := &tracepb.Span{
		TraceId: s.ID[:], SpanId: s.Span[:], TraceState: s.State, Flags: uint32(s.Flags), Name: s.Name, Kind: tracepb.Span_SpanKind(s.Kind),
		StartTimeUnixNano: uint64(s.Start), EndTimeUnixNano: uint64(s.End), Attributes: make([]*commonpb.KeyValue, len(s.Attributes)),
	}
	if s.Parent != [8]byte{} {
		out.ParentSpanId = s.Parent[:]
	}
	if l := s.Link; l != nil {
		out.Links = []*tracepb.Span_Link{{TraceId: l.ID[:], SpanId: l.Span[:], TraceState: l.State, Flags: uint32(l.Flags)}}
	}
	if s.Error != "" {
		out.Status = &tracepb.Status{Code: tracepb.Status_STATUS_CODE_ERROR, Message: s.Error}
	}
	for i, a := range s.Attributes {
		if a.Text != "" {
			out.Attributes[i] = text(a.Key, a.Text)
		} else {
			out.Attributes[i] = &commonpb.KeyValue{Key: a.Key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_IntValue{IntValue: a.Number}}}
		}
	}
	return out
}

func text(key, value string) *commonpb.KeyValue {
	return &commonpb.KeyValue{Key: key, Value: &commonpb.AnyValue{Value: &commonpb.AnyValue_StringValue{StringValue: value}}}
}

func resourceOf(attributes map[string]string) *resourcepb.Resource {
	r := new(resourcepb.Resource)
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		r.Attributes = append(r.Attributes, text(strings.ToValidUTF8(key, "\uFFFD"), strings.ToValidUTF8(attributes[key], "\uFFFD")))
	}
	return r
}
