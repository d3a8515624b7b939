package postgres

import (
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wasmactor/wasmactor/host/internal/rules/feed"
)

// parameter is a part of an entry, as a statement gets it.
type parameter struct {
	oid uint32
	of  func(*feed.Entry) any
}

var parameters = pgx.NamedArgs{
	"id":   parameter{pgtype.TextOID, func(e *feed.Entry) any { return e.ID.String() }},
	"key":  parameter{pgtype.TextOID, func(e *feed.Entry) any { return e.Key }},
	"name": parameter{pgtype.TextOID, func(e *feed.Entry) any { return e.Name }},
	"type": parameter{pgtype.TextOID, func(e *feed.Entry) any { return pgtype.Text{String: e.Type, Valid: e.Type != ""} }},
	"seq":  parameter{pgtype.Int8OID, func(e *feed.Entry) any { return pgtype.Int8{Int64: int64(e.Seq), Valid: e.Type != ""} }},
	"time": parameter{pgtype.TimestamptzOID, func(e *feed.Entry) any { return time.UnixMilli(e.Time) }},
	"data": parameter{pgtype.JSONBOID, func(e *feed.Entry) any { return e.Data }},
}

// statement is an operator's SQL, with $1, $2 and so on for the parameters that it names.
type statement struct {
	sql        string
	parameters []parameter
}

var (
	// allowed leaves out what could end the transaction, and so part an entry's effect from its cursor.
	allowed  = regexp.MustCompile(`(?is)^\s*(insert|update|delete|merge|with|select|call)\b`)
	comments = regexp.MustCompile(`^\x{FEFF}?(\s+|--[^\r\n]*|/\*([^*/]|\*+[^*/]|/+[^*/])*\*+/)*`)
)

// parseStatements reads one statement or a list of them.
func parseStatements(given jsontext.Value) (statements []statement, err error) {
	texts := make([]string, 1)
	if given.Kind() == '[' {
		err = json.Unmarshal(given, &texts)
	} else {
		err = json.Unmarshal(given, &texts[0])
	}
	if err != nil {
		return nil, errors.New("it must be a string of SQL, or a list of them")
	}
	statements = make([]statement, len(texts))
	for i, text := range texts {
		if statements[i], err = parseStatement(text); err != nil {
			return nil, err
		}
	}
	return statements, nil
}

func parseStatement(text string) (s statement, _ error) {
	if text = comments.ReplaceAllString(text, ""); !allowed.MatchString(text) {
		return s, errors.New("it must start with INSERT, UPDATE, DELETE, MERGE, WITH, SELECT or CALL")
	}
	sql, named, err := parameters.RewriteQuery(context.Background(), nil, text, nil)
	if err != nil {
		return s, err
	}
	s.sql = sql
	for _, arg := range named {
		p, known := arg.(parameter)
		if !known {
			return s, errors.New("it names a parameter that is not one of @id, @key, @type, @name, @seq, @time and @data; for a field write @data->>'field'")
		}
		s.parameters = append(s.parameters, p)
	}
	return s, nil
}

func (s statement) oids() (oids []uint32) {
	for _, p := range s.parameters {
		oids = append(oids, p.oid)
	}
	return oids
}

func (s statement) arguments(e *feed.Entry) []any {
	args := make([]any, len(s.parameters))
	for i, p := range s.parameters {
		args[i] = p.of(e)
	}
	return args
}
