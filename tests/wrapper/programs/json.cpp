// A user of a large header-only library, which throws from deep inside it.
#include <nlohmann/json.hpp>

struct Point {
    int x, y;
};

static void from_json(const nlohmann::json &json, Point &point)
{
    json.at("x").get_to(point.x);
    json.at("y").get_to(point.y);
}

static int rejected()
{
    return 100;
}

static int total(const char *text)
{
    try {
        int sum = 0;
        for (Point point : nlohmann::json::parse(text).get<std::vector<Point>>())
            sum += point.x + point.y;
        return sum;
    } catch (const nlohmann::json::exception &) {
        return rejected();
    }
}

int main()
{
    return total(R"([{"x": 1, "y": 2}, {"x": 3, "y": 4}])") + total(R"([{"x": 1}])") + total("[") != 210;
}
