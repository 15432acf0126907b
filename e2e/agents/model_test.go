//go:build e2e && linux

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// object is JSON in one of the makers' many shapes.
type object = map[string]any

// A step is one tool call that the model makes.
type step struct {
	tool string
	args object
	text string // the input of a tool that takes no JSON

	final bool // no answer comes to it

	id string
	// result is what the model was told, once answered is set.
	result   string
	answered bool
}

// subagentPrompt is how the model knows that it is being asked as a subagent.
const subagentPrompt = "You are the errand runner."

// model plays a script of tool calls in the streaming formats of OpenAI, Anthropic and Google.
type model struct {
	mu             sync.Mutex
	main, subagent []*step
	turns          int
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var stream func(io.Writer, *step)
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/chat/completions"):
		stream = streamChat
	case strings.HasSuffix(path, "/responses"):
		stream = streamResponses
	case strings.HasSuffix(path, "/messages"):
		stream = streamMessages
	case strings.HasSuffix(path, ":streamGenerateContent"):
		stream = streamGemini
	}
	var request object
	if stream == nil || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	step, isMain := m.next(request)
	// A subagent may work beside the main thread, whose last word would end it.
	for step == nil && isMain && m.subagentIsBusy() && r.Context().Err() == nil {
		time.Sleep(20 * time.Millisecond)
	}
	stream(w, step)
}

func (m *model) subagentIsBusy() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.subagent, func(s *step) bool { return !s.answered && !s.final })
}

// next notes the results in a request, and returns the step to take, or nil to finish.
func (m *model) next(request object) (next *step, isMain bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	hasTools := false
	walk(request, func(node object) {
		tools, _ := node["tools"].([]any)
		hasTools = hasTools || len(tools) > 0
	})
	if !hasTools { // a title or a summary
		return nil, false
	}
	m.turns++
	script, isMain, results := m.main, true, map[string]string{}
	walk(request, func(node object) {
		for _, key := range []string{"text", "content", "encrypted_content"} {
			if text, _ := node[key].(string); strings.Contains(text, subagentPrompt) {
				script, isMain = m.subagent, false
			}
		}
		for idKey, resultKey := range map[string]string{"tool_call_id": "content", "tool_use_id": "content", "call_id": "output", "id": "response"} {
			if id, ok := node[idKey].(string); ok && node[resultKey] != nil {
				results[id] = fmt.Sprint(node[resultKey])
			}
		}
	})
	for _, s := range script {
		for id, result := range results {
			if s.id != "" && strings.HasSuffix(id, s.id) && !s.answered {
				s.result, s.answered = result, true
			}
		}
		if !s.answered {
			s.id = fmt.Sprintf("call_%d", m.turns)
			return s, isMain
		}
	}
	return nil, isMain
}

func walk(value any, visit func(object)) {
	switch value := value.(type) {
	case object:
		visit(value)
		for _, member := range value {
			walk(member, visit)
		}
	case []any:
		for _, element := range value {
			walk(element, visit)
		}
	}
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func send(w io.Writer, events ...object) {
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", toJSON(event))
	}
}

const lastWords = "All finished."

func streamChat(w io.Writer, s *step) {
	choice := object{"index": 0, "finish_reason": "stop", "delta": object{"content": lastWords}}
	if s != nil {
		function := object{"name": s.tool, "arguments": toJSON(s.args)}
		choice["finish_reason"] = "tool_calls"
		choice["delta"] = object{"tool_calls": []object{{"index": 0, "id": s.id, "type": "function", "function": function}}}
	}
	send(w, object{"choices": []object{choice}})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func streamResponses(w io.Writer, s *step) {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": lastWords}}}
	switch {
	case s != nil && s.text != "":
		item = object{"type": "custom_tool_call", "call_id": s.id, "name": s.tool, "input": s.text}
	case s != nil:
		item = object{"type": "function_call", "call_id": s.id, "name": s.tool, "arguments": toJSON(s.args)}
		if namespace, name, found := strings.Cut(s.tool, "."); found {
			item["namespace"], item["name"] = namespace, name
		}
	}
	send(w, object{"type": "response.output_item.done", "item": item}, object{"type": "response.completed", "response": object{"id": "response"}})
}

func streamMessages(w io.Writer, s *step) {
	id, stop := "msg_last", "end_turn"
	block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastWords}
	if s != nil {
		id, stop = "msg_"+s.id, "tool_use"
		block = object{"type": "tool_use", "id": s.id, "name": s.tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": toJSON(s.args)}
	}
	usage := object{"input_tokens": 10, "output_tokens": 10}
	send(w,
		object{"type": "message_start", "message": object{"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"})
}

func streamGemini(w io.Writer, s *step) {
	part := object{"text": lastWords}
	if s != nil {
		part = object{"functionCall": object{"id": s.id, "name": s.tool, "args": s.args}}
	}
	send(w, object{"candidates": []object{{"finishReason": "STOP", "content": object{"role": "model", "parts": []object{part}}}}})
}
