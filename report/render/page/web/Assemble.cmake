# Puts the page's sources and the chart library into one HTML file.
#   cmake -DSOURCE=folder -DDYGRAPHS=folder -DOUTPUT=file -P Assemble.cmake

file(READ "${SOURCE}/page.html" page)

function(fill placeholder)
	set(text "")
	foreach(path ${ARGN})
		file(READ "${path}" part)
		string(APPEND text "${part}\n")
	endforeach()
	# The modules become one, and a source map would be a network request.
	string(REGEX REPLACE "(^|\n)import [^\n]*" "" text "${text}")
	string(REGEX REPLACE "(//|/\\*)# sourceMappingURL[^\n]*" "" text "${text}")
	string(REPLACE "/*@${placeholder}@*/" "${text}" page "${page}")
	set(page "${page}" PARENT_SCOPE)
endfunction()

file(GLOB modules "${SOURCE}/*.js")
list(FILTER modules EXCLUDE REGEX "/main\\.js$")
fill(STYLE "${DYGRAPHS}/dygraph.css" "${SOURCE}/page.css")
fill(LIBRARY "${DYGRAPHS}/dygraph.min.js")
fill(SCRIPT ${modules} "${SOURCE}/main.js")
file(WRITE "${OUTPUT}" "${page}")
